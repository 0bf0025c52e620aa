"""Pages to search by meaning, and the real model for them."""

import os
import shutil

import pytest

from searchkit.layout import IndexFolder
from searchkit.store.embedding import setting
from tests.support.kit import ROOT, needs
from tests.support.site import page

PAGES = {
    "leave.html": page(
        "<p>Each employee gets 25 paid days off a year, for vacations.", "Annual leave"
    ),
    "heart.html": page(
        "<p>Our clinic opens at nine.<h2 id=a>Arrhythmia</h2><p>The heart beats too fast.",
        "Clinic",
    ),
    "toner.html": page("<p>Order a new cartridge for the printer from the front desk.", "Toner"),
}
GOUT = {
    "gout.html": page(
        "<h2 id=a>What is gout?</h2><p>Gout is a disease."
        "<h2 id=b>Treatments</h2><p>Rest and ice.<h2 id=c>Causes</h2><p>Uric acid.",
        "Gout",
    )
}
# Two pages on one subject. Only the long one has the answer.
_TOPICS = "Diet Sport Travel Work Sleep Shoes Weather History Research Children Costs Clinics"
_ADVICE = "Ask the front desk for our free leaflet on {0}, or come to the monthly talk on {0}."
SHORT_AND_LONG = {
    "short.html": page("<p>Gout is a disease that some people get.", "Gout | Clinic"),
    "long.html": page(
        "<h2>Causes</h2><p>People get gout from uric acid."
        + "".join(f"<h2>{topic}</h2><p>{_ADVICE.format(topic)}" for topic in _TOPICS.split()),
        "Gout | Clinic",
    ),
}
# Each word is mentioned in passing, and another section is closer to it in meaning.
ASIDES = {
    "kitchen.html": page(
        "<h2 id=a>Bicycles</h2><p>Riders cycle along a lane on two wheels, with pedals."
        "<h2 id=b>Soup</h2><p>Boil leeks and potatoes with salt. A tandem brings them,"
        " and the order is called ride_cycle_lane.",
        "Notes",
    )
}
ASIDE_QUERIES = ("tandem", "ride_cycle_lane", "notes ride_cycle_lane")


def fetched(name=setting.ENGLISH_MODEL):
    """Return a model's folder, which is kept from one run of the tests to the next."""
    folder = IndexFolder(str(ROOT / ".model_cache"))
    os.makedirs(folder.data, exist_ok=True)
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("no_proxy")
        try:
            return os.path.join(folder.models, setting.installed(folder, name).identity)
        except Exception as error:
            needs(False, f"the model ({error})")


def lend(model, data):
    """Put a model into a data folder or a cache, with its words, which take seconds to embed."""
    from searchkit.store.embedding.model import Model
    from searchkit.store.embedding.model_words import known_to

    known_to(Model(model), [])
    shutil.copytree(model, data / "_models" / os.path.basename(model))
