"""Fitting the network's weights with PyTorch."""

import numpy as np
import torch
from torch.nn import functional

from graphphon.landmarks import network
from graphphon.landmarks.bands import N_LEVELS

WIDTH, STEPS, BATCH = 48, 6000, 32
DROPOUT, DECAY, INPUT_NOISE = 0.15, 0.45, 0.15
# How far a mark may be from the truth, in frames, for each of the landmarks.
_SPREADS = torch.tensor([1.3, 1.5, 2.5, 3.5])[:, None]
_IMPORTANCE = torch.tensor([1, 1, 1, 0.4])
_IMPOSSIBLE = -1e4


def fit(examples):
    """Return the weights, as `graphphon.landmarks.network.scores` takes them."""
    torch.manual_seed(0)
    torch.set_num_threads(1)
    weights = {
        "in": torch.randn(network.N_INPUTS, WIDTH) * 0.1,
        "in_bias": torch.zeros(WIDTH),
        "biases": torch.zeros(len(network.DILATIONS), WIDTH),
        "out": torch.randn(WIDTH, 4 * network.N_SCORES) * 0.02,
        "out_bias": torch.zeros(4 * network.N_SCORES),
    }
    taps = [torch.randn(3 * WIDTH, WIDTH) * 0.04 for _ in network.DILATIONS]
    for values in [*weights.values(), *taps]:
        values.requires_grad_()
    optimisers = [
        torch.optim.AdamW(weights.values(), lr=5e-3, weight_decay=0.05),
        torch.optim.Muon(taps, lr=8e-3, weight_decay=DECAY),
    ]
    schedules = [torch.optim.lr_scheduler.LambdaLR(each, _learning_rate) for each in optimisers]
    for inputs, spans, voiced in _batches(examples):
        with torch.autocast("cpu"):
            state = _state(_blurred(inputs), weights, taps, DROPOUT)
        _loss(_scores(state, weights), spans, voiced).backward()
        torch.nn.utils.clip_grad_norm_([*weights.values(), *taps], 2)
        for optimiser, schedule in zip(optimisers, schedules, strict=True):
            optimiser.step()
            optimiser.zero_grad()
            schedule.step()

    arrays = {name: values.detach().numpy() for name, values in weights.items()}
    arrays["taps"] = torch.stack(taps).detach().numpy().reshape(len(taps), 3, WIDTH, WIDTH)
    expected = _scores(_state(inputs, weights, taps, dropout=0), weights)[0].detach()
    np.testing.assert_allclose(network.scores(inputs[0].numpy(), arrays), expected, atol=1e-3)
    return arrays


def _learning_rate(step):
    return min(step / 200, 1 - step / STEPS)


def _batches(examples):
    """Yield batches of examples that are equally long."""
    rng, by_length = np.random.default_rng(0), {}
    for example in examples:
        by_length.setdefault(len(example.inputs), []).append(example)
    groups = list(by_length.values())
    shares = np.array([len(group) for group in groups]) / len(examples)
    for place in rng.choice(len(groups), STEPS, p=shares):
        batch = [groups[place][at] for at in rng.integers(len(groups[place]), size=BATCH)]
        yield [
            torch.from_numpy(np.stack([getattr(example, part) for example in batch])).float()
            for part in ("inputs", "spans", "voiced")
        ]


def _blurred(inputs):
    """Add noise to the levels, so that the few talkers' stops cannot be learned by heart."""
    noise = torch.randn(1, *inputs.shape[1:]) + torch.randn(len(inputs), 1, inputs.shape[2]) / 2
    noise[..., N_LEVELS:] = 0
    return inputs + noise * INPUT_NOISE * 2 * torch.rand(len(inputs), 1, 1)


def _state(inputs, weights, taps, dropout):
    """The layers of `network.scores` as convolutions, which PyTorch fits twice as fast."""
    state = functional.linear(inputs, weights["in"].T, weights["in_bias"])
    for d, own_taps, bias in zip(network.DILATIONS, taps, weights["biases"], strict=True):
        kernel = own_taps.reshape(3, WIDTH, WIDTH).permute(2, 1, 0)[:, :, None]
        image = state.transpose(1, 2)[:, :, None]
        mixed = functional.conv2d(image, kernel, bias, padding=(0, d), dilation=(1, d))
        kept = functional.dropout(torch.ones_like(state[:, :1]), dropout)
        state = state + mixed[:, :, 0].transpose(1, 2).relu() * kept
    return state


def _scores(state, weights):
    by_step = state.float() @ weights["out"] + weights["out_bias"]
    return by_step.reshape(len(state), -1, network.N_SCORES).transpose(1, 2)


def _loss(scores, spans, voiced):
    """Return minus the log chance of what is known: a time, a span, or that there is none."""
    none = torch.tensor([0, _IMPOSSIBLE, 0, 0]).expand(len(scores), -1)[..., None]
    log_chances = torch.cat([scores[:, : network.VOICED], none], dim=2).log_softmax(dim=2)
    in_frames, of_none = log_chances[..., :-1], log_chances[..., -1]

    frames = torch.arange(scores.shape[2])
    is_absent, is_present = spans[..., 0].isinf(), spans[..., 0].isfinite()
    earliest, latest = spans.nan_to_num(0, 0).split(1, dim=2)
    near_mark = (-0.5 * ((frames - earliest) / _SPREADS).square()).clamp(min=-30).softmax(dim=2)
    of_mark = (in_frames * near_mark).sum(dim=2)
    is_outside = (frames < earliest - 1) | (frames > latest + 1)
    of_span = in_frames.clamp(min=-40).exp().masked_fill(is_outside, 0).sum(dim=2).log()
    of_time = torch.where((earliest == latest)[..., 0], of_mark, of_span)
    of_landmarks = ((of_time * is_present + of_none * is_absent) @ _IMPORTANCE).mean()

    voicing_errors = functional.binary_cross_entropy_with_logits(
        scores[:, network.VOICED], voiced.nan_to_num(0), weight=voiced.isfinite().float()
    )
    # Whether there is a release counts twice, since little else in the loss asks for it.
    of_release = (
        in_frames[:, 0].logsumexp(dim=1) * is_present[:, 0] + of_none[:, 0] * is_absent[:, 0]
    )
    return 3 * voicing_errors - of_landmarks - of_release.mean()
