"""Turns searching by meaning on and off, keeps it up to date, and checks it."""

import os
from collections.abc import Callable, Mapping
from contextlib import ExitStack, closing
from importlib.util import find_spec
from pathlib import Path

from searchkit.errors import Error, missing_extra
from searchkit.index.vectors import intact, opened
from searchkit.index.view import IndexView
from searchkit.layout import IndexFolder
from searchkit.storage import locks
from searchkit.store.accepted import AcceptedDocuments
from searchkit.store.database import CrawlDb
from searchkit.store.embedding import stored

ENGLISH_MODEL = "Xenova/all-MiniLM-L6-v2"
MULTILINGUAL_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
MOST_FOREIGN = 0.2  # of a site's pages, for the English model
_UNDECIDED = stored.Choice("a model", "undecided")  # until pages tell the language
_LIBRARIES = ("numpy", "onnxruntime", "tokenizers", "huggingface_hub")


def _has_extra() -> bool:
    return all(map(find_spec, _LIBRARIES))


def check_extra() -> None:
    if not _has_extra():
        raise missing_extra("searching by meaning", "semantic")


def model_for(languages: Mapping[str, int], pages: int) -> str:
    """Return the model for a site with so many pages in each language. "" is an unknown one."""
    foreign = sum(count for code, count in languages.items() if code not in ("", "en"))
    return MULTILINGUAL_MODEL if foreign > MOST_FOREIGN * pages else ENGLISH_MODEL


def installed(folder: IndexFolder, name: str) -> stored.Choice:
    check_extra()
    from searchkit.store.embedding import fetching

    name = os.path.abspath(name) if os.path.isdir(name) else name
    return stored.Choice(name, fetching.install(folder, name))


def model_in_use(db: CrawlDb) -> stored.Choice | None:
    choice = stored.chosen_model(db)
    return None if choice == _UNDECIDED else choice


def choose(db: CrawlDb, model: str | bool | None) -> None:
    """Remember a model. True is the one in use or else one that suits; None changes nothing."""
    if model is None:
        return
    before, choice = model_in_use(db), None
    if model is True:
        check_extra()
        choice = installed(db.folder, before.name) if before else _UNDECIDED
    elif model:
        choice = installed(db.folder, model)
    if choice != stored.chosen_model(db):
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
    check_extra()
    from searchkit.store.embedding import passages

    if choice == _UNDECIDED:
        with closing(IndexView(db.folder)) as index:
            if not index.count:
                return 0
            choose(db, model_for(index.languages(), index.count))
    elif not _is_sound(db.folder, choice.identity):
        choose(db, choice.name)
    choice = stored.chosen_model(db) or choice
    count = 0
    with ExitStack() as stack:
        is_due = locks.take(stack, db.folder.file(locks.EMBED_LOCK), "embedding")
        while is_due:  # what others publish meanwhile is left to this run
            with closing(IndexView(db.folder)) as index:
                run = passages.Embedding(db, index, choice)
                is_due = run.has_changed or not opened(db.folder.vectors)
                is_due = is_due and run.run(progress, should_stop) and not index.is_current()
                count += run.count
    return count


def forget_removed(db: CrawlDb) -> None:
    """Delete the vectors of the pages that are no longer stored, and their words."""
    if stored.chosen_model(db):
        stored.keep_only(db, AcceptedDocuments(db).pages())
        db.checkpoint()
        publish_stored(db)


def publish_stored(db: CrawlDb) -> None:
    """Write vectors.bin anew from crawl.db, or else delete it. That embeds no passage."""
    with ExitStack() as stack:
        choice = stored.chosen_model(db)
        if (
            choice
            and _has_extra()
            and _is_sound(db.folder, choice.identity)
            and locks.take(stack, db.folder.file(locks.EMBED_LOCK), "embedding")
        ):
            from searchkit.store.embedding.passages import Embedding

            index = stack.enter_context(closing(IndexView(db.folder)))
            Embedding(db, index, choice).publish_stored()
        else:
            Path(db.folder.vectors).unlink(missing_ok=True)


def examine(folder: IndexFolder) -> tuple[str | None, list[str]]:
    """Return the state in words, and what was mended. Raise if searches cannot go by meaning."""
    if not os.path.exists(folder.crawl_db):
        return _examine_copy(folder), []
    with CrawlDb(folder) as db:
        if (choice := stored.chosen_model(db)) is None:
            return None, []
        check_extra()
        if choice == _UNDECIDED and not db.has_documents():
            return "on, once there are pages", []
        if not _is_sound(folder, choice.identity):
            raise Error(
                f"the model in {folder.models} is missing or damaged, so nothing new is embedded",
                f"`index` fetches {choice.name}",
            )
        done, pages = stored.count_finished(db)
        repairs = []
        if (
            done
            and not intact(folder.vectors)
            and not locks.holder_of(folder.file(locks.EMBED_LOCK))
        ):
            publish_stored(db)
            repairs.append("the vectors were missing, damaged or old, and were published anew")
    return f"{choice.name}, for {done:,} of {pages:,} pages", repairs


def _examine_copy(folder: IndexFolder) -> str | None:
    if not os.path.exists(folder.vectors):
        return None
    if not intact(folder.vectors):
        raise Error(
            f"{folder.vectors} is damaged or old, so searches go by words alone",
            "run `index` where the pages are kept, and copy it here again",
        )
    return "on"


def _is_sound(folder: IndexFolder, identity: str) -> bool:
    from searchkit.store.embedding.fetching import is_sound

    return is_sound(folder, identity)
