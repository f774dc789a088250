"""Support vector machines, exact on a textbook's points and fast on real tables; and their kin."""

from conceptlab.learning.hulls import InseparableError
from conceptlab.svm import losses
from conceptlab.svm.discriminant import KernelLDA, kernel_lda
from conceptlab.svm.gram import check_gram
from conceptlab.svm.kernels import RBF, Kernel, Laplacian, Linear, Polynomial, Sigmoid
from conceptlab.svm.learner import fit
from conceptlab.svm.losses import loss_curves
from conceptlab.svm.margins import margins
from conceptlab.svm.model import SVM
from conceptlab.svm.neighbours import Neighbours, knn

__all__ = [
    "RBF",
    "SVM",
    "InseparableError",
    "Kernel",
    "KernelLDA",
    "Laplacian",
    "Linear",
    "Neighbours",
    "Polynomial",
    "Sigmoid",
    "check_gram",
    "fit",
    "kernel_lda",
    "knn",
    "loss_curves",
    "losses",
    "margins",
]
