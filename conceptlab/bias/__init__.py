"""Inductive bias: what it entails, what it can express, and what it costs (Mitchell, 2.7 and 7)."""

from conceptlab.bias.active import active_learning
from conceptlab.bias.capacity import capacity, sample_bound, vc_dimension
from conceptlab.bias.checking import check_bias
from conceptlab.bias.comparing import compare_languages, compare_learners
from conceptlab.bias.entailment import entails
from conceptlab.bias.expressing import expresses
from conceptlab.bias.lunch import no_free_lunch
from conceptlab.bias.occam import occam
from conceptlab.bias.teaching import teaching_sequence
from conceptlab.bias.unbiased import futility

__all__ = [
    "active_learning",
    "capacity",
    "check_bias",
    "compare_languages",
    "compare_learners",
    "entails",
    "expresses",
    "futility",
    "no_free_lunch",
    "occam",
    "sample_bound",
    "teaching_sequence",
    "vc_dimension",
]
