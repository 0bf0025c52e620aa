"""Steps that the property tests share."""

from searchkit import Error


class Operator:
    """A subclass has an `index` and an `rng`."""

    def publish(self):
        self.index.publish(rebuild=self.rng.random() < 0.5)

    def roll_back(self):
        try:
            self.index.roll_back()
        except Error as error:
            assert "no earlier" in str(error)
