"""The methods by which every classifier explains itself."""


class ExplainMixin:
    pass
