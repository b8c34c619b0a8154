import numpy as np
import pytest
from scipy.optimize import approx_fprime
from sklearn.datasets import make_circles
from sklearn.metrics import log_loss

from avsr_lib.errors import AvsrError
from avsr_lib.neural import MLP, Adam, backward, forward, initial_layers
from avsr_lib.neural.backpropagation import cross_entropy


def problem(sizes, seed=0):
    rng = np.random.default_rng(seed)
    layers = [(w.astype(float), rng.normal(size=len(b))) for w, b in initial_layers(sizes, rng)]
    return layers, rng.normal(size=(9, sizes[0])), rng.integers(sizes[-1], size=9)


def gradients_of(layers, x, labels):
    activations = forward(layers, x)
    return backward(layers, activations, cross_entropy(activations[-1], labels)[1])


@pytest.mark.parametrize("sizes", [(3, 2), (4, 5, 3), (2, 6, 5, 4)])
def test_the_gradient_equals_finite_differences(sizes):
    layers, x, labels = problem(sizes)
    for layer, found in zip(layers, gradients_of(layers, x, labels), strict=True):
        for array, gradient in zip(layer, found, strict=True):

            def loss(values, array=array):
                array.flat = values
                return cross_entropy(forward(layers, x)[-1], labels)[0]

            start = array.flatten()
            np.testing.assert_allclose(gradient.ravel(), approx_fprime(start, loss), atol=1e-6)
            array.flat = start


def test_cross_entropy_equals_scikit_learns_and_survives_huge_logits():
    logits, labels = np.random.default_rng(0).normal(size=(6, 3)), np.arange(6) % 3
    posteriors = np.exp(logits) / np.exp(logits).sum(axis=1, keepdims=True)
    assert cross_entropy(logits + 1e4, labels)[0] == pytest.approx(log_loss(labels, posteriors))
    assert cross_entropy(np.array([[0.0, 1e4]]), np.array([0]))[0] == pytest.approx(1e4)


@pytest.mark.needs("neural")
def test_adam_follows_pytorchs():
    import torch

    layers, x, labels = problem((4, 5, 3))
    theirs = [torch.tensor(array) for layer in layers for array in layer]
    groups = [{"params": theirs[::2]}, {"params": theirs[1::2], "weight_decay": 0}]
    peer, ours = torch.optim.AdamW(groups, 0.05, weight_decay=0.3), Adam(layers, 0.3)
    for _ in range(10):
        gradients = gradients_of(layers, x, labels)
        for tensor, gradient in zip(theirs, sum(gradients, ()), strict=True):
            tensor.grad = torch.tensor(gradient)
        peer.step()
        ours.step(gradients, 0.05)
    for tensor, array in zip(theirs, sum(layers, ()), strict=True):
        np.testing.assert_allclose(array, tensor.numpy(), atol=1e-9)


def test_a_hidden_layer_separates_what_no_line_can():
    X, y = make_circles(600, noise=0.08, factor=0.4, random_state=0)
    X, y = 1000 * X + 5000, np.array(["outer", "inner"])[y]
    assert MLP((32,)).fit(X[:400], y[:400]).score(X[400:], y[400:]) > 0.97
    assert MLP(()).fit(X[:400], y[:400]).score(X[400:], y[400:]) < 0.7


def test_with_nothing_to_learn_the_posteriors_are_the_priors():
    model = MLP((8,), learning_rate=0.05).fit(np.ones((100, 2)), np.arange(100) < 20)
    np.testing.assert_allclose(model.predict_proba(np.ones((1, 2))), [[0.8, 0.2]], atol=0.01)
    np.testing.assert_allclose(np.exp(model.log_priors_), [0.8, 0.2], rtol=1e-6)


def test_labels_that_do_not_match_the_frames_are_refused():
    with pytest.raises(AvsrError, match="a label for each frame: 3 for 4"):
        MLP().fit(np.ones((4, 2)), [0, 1, 0])
