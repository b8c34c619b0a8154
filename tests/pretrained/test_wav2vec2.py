import json

import numpy as np
import pytest

from avsr_lib.hmm.ctc import ctc_greedy
from avsr_lib.pretrained.wav2vec2 import Wav2Vec2


@pytest.mark.needs("neural")
@pytest.mark.parametrize("blank", [0, 2, 3])
def test_the_blank_is_the_one_that_the_configuration_names(blank, tmp_path):
    import torch
    from transformers import Wav2Vec2Config, Wav2Vec2ForCTC

    symbols = ["A", "B", "|"]
    symbols.insert(blank, "[PAD]")
    small = {"hidden_size": 16, "num_attention_heads": 1, "intermediate_size": 4}
    config = Wav2Vec2Config(
        vocab_size=4, pad_token_id=blank, num_hidden_layers=1, conv_dim=[4] * 7, **small
    )
    network = Wav2Vec2ForCTC(config)
    (tmp_path / "vocab.json").write_text(json.dumps({s: i for i, s in enumerate(symbols)}))
    for heard, text in (("[PAD]", ""), ("A", "a"), ("B", "b")):
        network.lm_head.bias.data = 100 * torch.eye(4)[symbols.index(heard)]
        network.save_pretrained(tmp_path)
        speller = Wav2Vec2(tmp_path)
        log_probs = speller(np.random.default_rng(0).normal(size=4000))
        assert speller.read(ctc_greedy(log_probs)) == text
    assert speller.symbols[0] == "[pad]" and speller.read(speller.spell("ab ba")) == "ab ba"
