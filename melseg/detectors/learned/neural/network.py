"""The network, in PyTorch. It is needed only to train: users run its ONNX export."""

import torch
from torch import Tensor, nn

from melseg.detectors.learned.neural.features import SYMBOL_COUNTS

_MESSAGE_WIDTH = 12


class Network(nn.Module):
    """Bidirectional LSTMs that read along the melody, with comparisons across it in between.

    The inputs are those of `sequences.Padded`. The output has shape (melodies, notes, 3): the
    log-odds that a note opens a phrase, and two outputs that only help training.
    """

    def __init__(self, values: int, partners: int, width: int = 128, depth: int = 3) -> None:
        super().__init__()
        self.embed_values = nn.Linear(values, width)
        self.embed_symbols = nn.Embedding(sum(SYMBOL_COUNTS), width)
        nn.init.normal_(self.embed_symbols.weight, std=0.15)
        self.readers = nn.ModuleList(_Reader(width) for _ in range(depth))
        self.comparers = nn.ModuleList(_Comparer(width, partners) for _ in range(depth - 1))
        self.dropout = _SequenceDropout()
        self.input_dropout = _SequenceDropout()
        self.head = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, 3))

    def set_dropout(self, share: float) -> None:
        self.dropout.share, self.input_dropout.share = share, share / 3

    def forward(self, values: Tensor, symbols: Tensor, partners: Tensor, is_note: Tensor) -> Tensor:
        mask = is_note.unsqueeze(-1)
        embedded = self.embed_values(self.input_dropout(values)) + self.dropout(
            self.embed_symbols(symbols).sum(dim=2)
        )
        state = nn.functional.relu(embedded) * mask
        for layer, reader in enumerate(self.readers):
            if layer:
                state = state + self.dropout(self.comparers[layer - 1](state, partners, mask))
            state = state + self.dropout(reader(state))
        return self.head(state)


class _Reader(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(width)
        self.lstm = nn.LSTM(width, width // 2, batch_first=True, bidirectional=True)

    def forward(self, state: Tensor) -> Tensor:
        return 2 * self.lstm(self.norm(state))[0]


class _Comparer(nn.Module):
    """Tells each note what is thought of its partners, and of the melody's likeliest boundaries.

    Phrases that are a few bars apart, or that repeat one another, are nearly always cut alike.
    """

    def __init__(self, width: int, partners: int) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(width)
        self.speak = nn.Linear(width, 3 * _MESSAGE_WIDTH + 1)
        self.listen = nn.Linear(width + partners * _MESSAGE_WIDTH, width)
        self.overview = nn.Linear(2 * _MESSAGE_WIDTH, width)
        self.answer = nn.Linear(width, width)

    def forward(self, state: Tensor, partners: Tensor, mask: Tensor) -> Tensor:
        state = self.norm(state)
        message, summary, salience = self.speak(state).split(
            [_MESSAGE_WIDTH, 2 * _MESSAGE_WIDTH, 1], dim=-1
        )
        # Row 0 is the silence that a note with no partner hears.
        messages = nn.functional.pad(message.flatten(0, 1), (0, 0, 1, 0))
        heard = nn.functional.embedding(partners, messages).flatten(2)
        weight = torch.sigmoid(salience) * mask
        whole = (summary * weight).sum(1, keepdim=True) / (weight.sum(1, keepdim=True) + 1)
        mixed = self.listen(torch.cat([state, heard], dim=-1)) + self.overview(whole)
        return self.answer(nn.functional.relu(mixed))


class _SequenceDropout(nn.Module):
    """One mask for all the notes of a melody: drawing one a note would slow training by a third."""

    share = 0.0

    def forward(self, state: Tensor) -> Tensor:
        if not self.training:
            return state
        return state * nn.functional.dropout(torch.ones_like(state[:, :1]), self.share)
