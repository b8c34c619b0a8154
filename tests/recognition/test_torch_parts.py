"""A reader's own PyTorch networks in a model file."""

import io
import zipfile

import numpy as np
import pytest
from sklearn.base import BaseEstimator, ClassifierMixin

from avsr_lib import AvsrError, FrontEnd, Recognizer, load_corpus, word_system
from avsr_lib.recognition import plain_data
from avsr_lib.recognition.model_file import read_model, write_model

pytestmark = pytest.mark.needs("neural")


@pytest.fixture(scope="module")
def torch():
    import torch

    torch.manual_seed(0)
    return torch


def reloaded(value, path, parts=()):
    write_model(path, {"value": value})
    return read_model(path, lambda value: value, parts)


NETWORKS = [
    "Sequential(Conv1d(5, 4, 3), BatchNorm1d(4), GELU(), MaxPool1d(2), Dropout(), Flatten())",
    "LSTM(8, 4, 2, bidirectional=True)",
    "GRU(8, 4, batch_first=True)",
    "TransformerEncoder(TransformerEncoderLayer(8, 2, 16, activation='gelu', batch_first=True), 2)",
    "Sequential(LazyLinear(3), LayerNorm(3), PReLU(), Upsample(scale_factor=2))",
]


@pytest.mark.parametrize("source", NETWORKS)
def test_a_network_gives_the_same_outputs_and_can_be_trained_further(torch, source, tmp_path):
    network, frames = eval(source, dict(vars(torch.nn))), torch.randn(3, 5, 8)
    network(frames)  # this moves the running means, and shapes the lazy layer
    loaded = reloaded(network.eval(), tmp_path / "m")
    before, after = (each(frames)[0] for each in (network, loaded))
    assert torch.equal(before, after) and repr(loaded) == repr(network)
    after.sum().backward()
    assert all(weights.grad is not None for weights in loaded.parameters())


def test_shared_and_frozen_weights_and_odd_types_are_kept(torch, tmp_path):
    first, second = torch.nn.Linear(2, 2), torch.nn.Linear(2, 2).requires_grad_(False)
    second.weight = first.weight
    others = [torch.tensor(1.5).bfloat16(), torch.Size([2]), torch.tanh, torch.nn.ReLU, torch.int8]
    network, state, *rest = reloaded(
        [torch.nn.Sequential(first, second), first.state_dict(), *others], tmp_path / "m"
    )
    assert network[0].weight is network[1].weight and not network[1].bias.requires_grad
    assert torch.equal(state["bias"], first.bias)
    assert rest == others and rest[0].dtype == torch.bfloat16


def test_a_recogniser_with_networks_of_ones_own(torch, tmp_path):
    class Squeeze(torch.nn.Module):
        def __init__(self, size):
            super().__init__()
            self.layer = torch.nn.Linear(160, size)

        def forward(self, frames):
            return torch.log(self.layer(frames) ** 2 + 1e-4)

    class Filters(FrontEnd):
        def __init__(self, network):
            self.network = network

        def describe(self, clip):
            frames = torch.tensor(clip.samples).float().unfold(0, 160, 160)
            return self.network(frames).detach().numpy()

    class Softmax(ClassifierMixin, BaseEstimator):
        def fit(self, X, y):
            self.classes_, labels = np.unique(y, return_inverse=True)
            self.network_ = torch.nn.Linear(X.shape[1], len(self.classes_))
            self.device_ = torch.device("cpu")
            optimiser = torch.optim.SGD(self.network_.parameters(), 0.01)
            for _ in range(20):
                optimiser.zero_grad()
                scores = self.network_(torch.tensor(X).float())
                torch.nn.functional.cross_entropy(scores, torch.tensor(labels)).backward()
                optimiser.step()
            return self

        def decision_function(self, X):
            return self.network_(torch.tensor(X).float().to(self.device_)).detach().numpy()

        def predict(self, X):
            return self.classes_[self.decision_function(X).argmax(axis=1)]

    words = load_corpus("builtin", talkers="alto")
    model = Recognizer.train(words, word_system(Softmax(), "audio", audio=Filters(Squeeze(8))))
    model.save(path := tmp_path / "m")
    loaded = Recognizer.load(path, parts=[Filters, Squeeze, Softmax])
    for take in words.split("test")[:3]:
        ours, theirs = (each.recognize(take.path, accept_all=True) for each in (model, loaded))
        assert ours == theirs and ours.text
    with zipfile.ZipFile(path) as archive:
        for name in set(archive.namelist()) - {"model.json", "machines.skops"}:
            np.load(io.BytesIO(archive.read(name)), allow_pickle=False)
    with pytest.raises(AvsrError, match=r"parts=\[Filters, Softmax, Squeeze\]"):
        Recognizer.load(path, parts=[Filters, Softmax])


def test_what_is_not_a_layer_is_refused_by_name(torch, tmp_path):
    layer = torch.nn.Linear(2, 2)
    for value, name in [(torch.optim.SGD(layer.parameters()), "SGD"), (torch.load, "load")]:
        with pytest.raises(AvsrError, match=f"cannot hold PyTorch's {name}"):
            write_model(tmp_path / "m", {"value": value})
    normed = torch.nn.utils.parametrizations.weight_norm(layer)
    with pytest.raises(AvsrError, match="cannot hold PyTorch's Parametrized"):
        write_model(tmp_path / "m", {"value": normed})
    assert not (tmp_path / "m").exists()


def test_a_file_can_name_no_other_function(torch):
    with pytest.raises(AvsrError, match="holds torch.load"):
        plain_data.Decoder(None, [])({"torch": {"name": "torch.load"}})


def test_without_pytorch_the_message_says_so(torch, tmp_path, monkeypatch):
    monkeypatch.setattr(plain_data, "find_spec", lambda name: None)
    with pytest.raises(AvsrError, match="holds a network, which needs .* PyTorch"):
        reloaded(torch.nn.ReLU(), tmp_path / "m")
