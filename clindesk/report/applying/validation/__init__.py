"""The parts of an external validation's report that go beyond its estimates."""
