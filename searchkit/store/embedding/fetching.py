"""Fetches a sentence model once, into the folder `_models`."""

import hashlib
import json
import logging
import shutil
import zlib
from pathlib import Path
from typing import Any

from searchkit.errors import Error, UsageError
from searchkit.layout import IndexFolder, make_folder
from searchkit.storage import files
from searchkit.storage.files import scratch_folder
from searchkit.store.embedding.model import NETWORK, SETTINGS, TOKENIZER, Model

_NETWORKS = ("onnx/model_quantized.onnx", "onnx/model_quint8_avx2.onnx", "onnx/model.onnx", NETWORK)
_WEIGHTS = "model.safetensors"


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
    return identity_of(place) == identity.partition("-")[0] and "name" in _json(place / SETTINGS)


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
            if is_sound(folder, place.name):  # by another name; its words are embedded already
                (draft / SETTINGS).replace(place / SETTINGS)
            else:
                shutil.rmtree(place, ignore_errors=True)
                draft.rename(place)
            return place.name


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


def _file_of(name: str, file: str, cache: Path, has_other: bool = False) -> Path | None:
    """A mirror may refuse what it does not keep. That is no error if another file will do."""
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
        absent = (401, 403, 404) if has_other else (401, 404)
        if any(getattr(answer, "status_code", None) in absent for answer in answers):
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


def _lacking(file: str, name: str) -> Error:
    return Error(
        f"cannot get {file} of the model {name}",
        "check its name and the way to huggingface.co, or name a folder with those files",
    )


def _fetch_network(name: str, cache: Path, target: Path) -> None:
    for file in _NETWORKS:
        if found := _file_of(name, file, cache, has_other=True):
            shutil.copyfile(found, target)
            return
    from safetensors import SafetensorError

    from searchkit.store.embedding import network

    config = _json(_file_of(name, "config.json", cache))
    if not (network.is_supported(config) and (weights := _file_of(name, _WEIGHTS, cache))):
        raise _lacking(f"{_NETWORKS[2]}, or a BERT's {_WEIGHTS},", name)
    try:
        network.build(weights, config, target)
    except (SafetensorError, LookupError, TypeError, ValueError) as error:
        raise Error(f"the model {name} cannot be read ({error})", "name another") from None


def _fetch(name: str, cache: Path, draft: Path) -> None:
    if not (tokenizer := _file_of(name, TOKENIZER, cache)):
        raise _lacking(TOKENIZER, name)
    draft.mkdir()
    _fetch_network(name, cache, draft / NETWORK)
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
        Model(str(draft))
    except Exception as error:  # onnxruntime's errors have no other base
        cause = " ".join(str(error).split())[:200]
        raise Error(f"the model {name} cannot be run ({cause})", "name another") from None
