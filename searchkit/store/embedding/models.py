"""Fetches a sentence model once, into a folder that the web server's user can read."""

import hashlib
import json
import logging
import shutil
import zlib
from pathlib import Path
from typing import Any

import numpy as np

from searchkit.errors import Error, UsageError
from searchkit.layout import IndexFolder, make_folder
from searchkit.storage import files
from searchkit.storage.files import scratch_folder
from searchkit.text.model import NETWORK, SETTINGS, TOKENIZER, Model

_NETWORKS = ("onnx/model_quantized.onnx", "onnx/model_quint8_avx2.onnx", "onnx/model.onnx", NETWORK)
# Models differ in how alike they find texts that have nothing in common. These measure that.
_UNRELATED = (
    "The ferry leaves the harbour at dawn.",
    "Compile the program with debugging symbols.",
    "Knead the dough until it is smooth.",
    "Interest rates rose again last quarter.",
    "The goalkeeper saved a late penalty.",
    "A cello has four strings.",
    "Take two tablets after meals.",
    "The senate passed the housing bill.",
)


def identity_of(place: Path) -> str:
    """Return a hash of a model's files, or nothing if they cannot be read."""
    digest = hashlib.sha256()
    try:
        for name in (NETWORK, TOKENIZER):
            with (place / name).open("rb") as file:
                digest.update(hashlib.file_digest(file, "sha256").digest())
    except OSError:
        return ""
    return digest.hexdigest()[:16]


def is_sound(folder: IndexFolder, identity: str) -> bool:
    place = Path(folder.models, identity)
    return identity_of(place) == identity.partition("-")[0] and "unrelated" in _json(
        place / SETTINGS
    )


def install(folder: IndexFolder, name: str) -> str:
    """Return the identity of the model with this name, or in this folder. Fetch it if need be."""
    make_folder(folder.models, folder.data)
    files.share_like(folder.data, Path(folder.models))
    with files.locked(Path(folder.models).resolve(), wait=True):
        for settings in sorted(Path(folder.models).glob(f"*/{SETTINGS}")):
            is_same = _json(settings).get("name") == name and not Path(name).is_dir()
            if is_same and is_sound(folder, settings.parent.name):
                return settings.parent.name
        with scratch_folder(folder.data, "model", adopted=True) as work:
            draft = work / "model"
            _fetch(name, work / "download", draft)
            place = Path(folder.models, identity_of(draft) + _mark_of_settings(draft))
            for path in (draft, *draft.iterdir()):
                files.share_like(folder.data, path)
            shutil.rmtree(place, ignore_errors=True)
            return draft.rename(place).name


def _mark_of_settings(place: Path) -> str:
    """The same files give other vectors with other prompts or another pooling."""
    settings = _json(place / SETTINGS)
    chosen = [settings[name] for name in ("query_prompt", "passage_prompt", "pools_first")]
    return f"-{zlib.crc32(json.dumps(chosen).encode()):08x}" if any(chosen) else ""


def _json(path: Path | None) -> dict[str, Any]:
    try:
        return dict(json.loads(path.read_bytes())) if path else {}
    except (OSError, ValueError, TypeError):
        return {}


def _file_of(name: str, file: str, cache: Path) -> Path | None:
    if Path(name).is_dir():
        return path if (path := Path(name, file)).is_file() else None
    from huggingface_hub import hf_hub_download
    from huggingface_hub.errors import EntryNotFoundError, HfHubHTTPError, HFValidationError
    from huggingface_hub.utils.tqdm import disable_progress_bars

    disable_progress_bars()
    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
    try:
        return Path(hf_hub_download(name, file, cache_dir=cache))
    except HFValidationError:
        raise UsageError(
            f"{name!r} is neither a folder nor a model's name", "write it like OWNER/MODEL"
        ) from None
    except (EntryNotFoundError, HfHubHTTPError) as error:
        answers = (getattr(link, "response", None) for link in (error, error.__cause__))
        if any(getattr(answer, "status_code", None) in (401, 404) for answer in answers):
            return None
        raise Error(
            f"cannot get {file} of the model {name}, as the hub does not answer or refuses",
            "check the way to huggingface.co and try again, or name a folder with the model",
        ) from None


def _pools_first(name: str, pooling: dict[str, Any]) -> bool:
    """Return True if the first token stands for a text, and False if the mean of all does."""
    given = pooling.get("pooling_mode") or [
        key.removeprefix("pooling_mode_").removesuffix("_tokens").removesuffix("_token")
        for key, is_on in pooling.items()
        if key.startswith("pooling_mode_") and is_on
    ]
    mode = given if isinstance(given, str) else "+".join(map(str, given)) or "mean"
    if mode not in ("cls", "mean", "mean_sqrt_len"):
        raise Error(f"the model {name} pools by {mode}", "name one that pools by mean or cls")
    return mode == "cls"


def _fetch(name: str, cache: Path, draft: Path) -> None:
    tokenizer = _file_of(name, TOKENIZER, cache)
    networks = (_file_of(name, network, cache) for network in _NETWORKS)
    if not tokenizer or not (network := next(filter(None, networks), None)):
        raise Error(
            f"cannot get {_NETWORKS[2] if tokenizer else TOKENIZER} of the model {name}",
            "check its name and the way to huggingface.co, or name a folder with those files",
        )
    draft.mkdir()
    shutil.copyfile(network, draft / NETWORK)
    shutil.copyfile(tokenizer, draft / TOKENIZER)
    prompts = _json(_file_of(name, "config_sentence_transformers.json", cache)).get("prompts") or {}
    pooling = _json(_file_of(name, "1_Pooling/config.json", cache))
    settings = {
        "name": name,
        "query_prompt": prompts.get("query", ""),
        "passage_prompt": prompts.get("passage") or prompts.get("document", ""),
        "pools_first": _pools_first(name, pooling),
    }
    (draft / SETTINGS).write_text(json.dumps(settings))
    try:
        vectors = Model(str(draft)).passages(_UNRELATED)
    except Exception as error:  # onnxruntime's errors have no other base
        cause = " ".join(str(error).split())[:200]
        raise Error(f"the model {name} cannot be run ({cause})", "name another") from None
    settings["unrelated"] = float((vectors @ vectors.T)[np.triu_indices(len(vectors), 1)].mean())
    (draft / SETTINGS).write_text(json.dumps(settings))
