"""The methods by which every classifier writes itself to a file."""


class SavingMixin:
    pass
