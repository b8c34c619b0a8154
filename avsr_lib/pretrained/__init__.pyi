from .layers import attention as attention
from .wav2vec2 import Wav2Vec2 as Wav2Vec2
from .whisper import WhisperEncoder as WhisperEncoder
from .whisper import log_mel_spectrogram as log_mel_spectrogram
