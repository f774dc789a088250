"""Marking a student's answer, and making fresh problems with worked solutions."""

from conceptlab.marking.answers import AnswerError
from conceptlab.marking.exercises import Exercise, exercise, save_sheet
from conceptlab.marking.marks import Finding, Mark, Marks
from conceptlab.marking.problems import Problem, check, problem

__all__ = [
    "AnswerError",
    "Exercise",
    "Finding",
    "Mark",
    "Marks",
    "Problem",
    "check",
    "exercise",
    "problem",
    "save_sheet",
]
