"""Turns searching by meaning on and off, keeps it up to date, and checks it."""

import os
from collections.abc import Callable
from contextlib import ExitStack, closing
from importlib.util import find_spec
from pathlib import Path

from searchkit.errors import Error, missing_extra
from searchkit.index.view import IndexView
from searchkit.layout import IndexFolder
from searchkit.storage import locks
from searchkit.store.accepted import AcceptedDocuments
from searchkit.store.database import CrawlDb
from searchkit.store.embedding import stored

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
_BY_WORDS = "so searches go by words alone"


def _check_extra() -> None:
    if not all(map(find_spec, ("numpy", "onnxruntime", "tokenizers", "huggingface_hub"))):
        raise missing_extra("searching by meaning", "semantic")


def choose(db: CrawlDb, model: str | bool | None) -> None:
    """Remember a model. True is the one in use or else the default, and None changes nothing."""
    if model is None:
        return
    before, choice = stored.chosen_model(db), None
    if model:
        _check_extra()
        from searchkit.store.embedding import models

        name = (before.name if before else DEFAULT_MODEL) if model is True else model
        name = os.path.abspath(name) if os.path.isdir(name) else name
        choice = stored.Choice(name, models.install(db.folder, name))
    if choice != before:
        with locks.held(db.folder.file(locks.EMBED_LOCK)):
            stored.choose_model(db, choice)
            Path(db.folder.vectors).unlink(missing_ok=True)


def embed(
    db: CrawlDb,
    progress: Callable[[str, int, int], None] = lambda *_: None,
    should_stop: Callable[[], bool] = lambda: False,
) -> int:
    """Embed what is published, if a model is chosen, and return how many passages were new."""
    if (choice := stored.chosen_model(db)) is None:
        Path(db.folder.vectors).unlink(missing_ok=True)
        return 0
    _check_extra()
    from searchkit.store.embedding import models, passages

    if not models.is_sound(db.folder, choice.identity):
        choose(db, choice.name)
        choice = stored.chosen_model(db) or choice
    count = 0
    with ExitStack() as stack:
        is_due = locks.take(stack, db.folder.file(locks.EMBED_LOCK), "embedding")
        while is_due:  # what others publish meanwhile is left to this run
            with closing(IndexView(db.folder)) as index:
                run = passages.Embedding(db, index, choice)
                is_due = run.has_changed or not os.path.exists(db.folder.vectors)
                is_due = is_due and run.run(progress, should_stop) and not index.is_current()
                count += run.count
    return count


def forget_removed(db: CrawlDb) -> None:
    """Delete the vectors of the pages that are no longer stored."""
    if stored.chosen_model(db):
        stored.keep_only(db, AcceptedDocuments(db).pages())
        db.checkpoint()
        publish_stored(db)


def publish_stored(db: CrawlDb) -> None:
    """Write vectors.bin anew from crawl.db. That needs no model."""
    Path(db.folder.vectors).unlink(missing_ok=True)
    with ExitStack() as stack:
        choice = stored.chosen_model(db)
        if (
            choice
            and find_spec("onnxruntime")
            and locks.take(stack, db.folder.file(locks.EMBED_LOCK), "embedding")
        ):
            from searchkit.store.embedding.passages import Embedding

            Embedding(db, stack.enter_context(closing(IndexView(db.folder))), choice).write()


def examine(folder: IndexFolder) -> tuple[str | None, list[str]]:
    """Return the state in words, and what was mended. Raise if searches cannot go by meaning."""
    if not os.path.exists(folder.crawl_db):
        return _examine_copy(folder), []
    with CrawlDb(folder) as db:
        if (choice := stored.chosen_model(db)) is None:
            return None, []
        _check_model(folder, choice.identity, f"`index` fetches {choice.name} again")
        done, pages = stored.count_finished(db)
        repairs = []
        if (
            done
            and not _model_in_file(folder)
            and not locks.holder_of(folder.file(locks.EMBED_LOCK))
        ):
            publish_stored(db)
            repairs.append("the vectors were missing or damaged, and were published anew")
    return f"{choice.name}, for {done:,} of {pages:,} pages", repairs


def _examine_copy(folder: IndexFolder) -> str | None:
    if not os.path.exists(folder.vectors):
        return None
    _check_extra()
    if not (identity := _model_in_file(folder)):
        raise Error(f"{folder.vectors} is damaged, {_BY_WORDS}", "copy it here again")
    _check_model(folder, identity, f"copy {folder.models} here again")
    return "on"


def _check_model(folder: IndexFolder, identity: str, cure: str) -> None:
    _check_extra()
    from searchkit.store.embedding.models import is_sound

    if not is_sound(folder, identity):
        raise Error(f"the model in {folder.models} is missing or damaged, {_BY_WORDS}", cure)


def _model_in_file(folder: IndexFolder) -> str:
    from searchkit.index.vectors import Vectors

    try:
        vectors = Vectors(folder.vectors)
        return str(vectors.header["model"]) if vectors.is_intact() else ""
    except (OSError, ValueError, KeyError, TypeError):
        return ""
