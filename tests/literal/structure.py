"""Utterances and syllables by plain loops, for ARPAbet with stress digits."""

from itertools import pairwise


def describe(grids):
    """Return a dict of paths and values for each token of some grids."""
    streams = [
        [(w, [p for p in g["phones"] if w[0] <= p[0] < w[1]]) for w in g["words"] if w[2]]
        for g in grids
    ]
    spellings = [[p[2] for p in phones] for words in streams for _, phones in words]
    onsets = {(label,) for labels in spellings for label in labels if label != "NG"}
    onsets |= {tuple(labels[: nuclei(labels)[0]]) for labels in spellings if nuclei(labels)}

    rows = []
    for words in streams:
        utterances = []
        for word in words:
            if not utterances or round(word[0][0] - utterances[-1][-1][0][1], 6) >= 0.15:
                utterances.append([])
            utterances[-1].append(word)
        for number, utterance in enumerate(utterances, start=1):
            rows += describe_utterance(utterance, number, onsets)
    return rows


def nuclei(labels):
    return [place for place, label in enumerate(labels) if label[-1].isdigit()]


def describe_utterance(words, number, onsets):
    said = [phone[2] for _, phones in words for phone in phones]
    rows = []
    for word_number, (_, phones) in enumerate(words, start=1):
        labels = [phone[2] for phone in phones]
        peaks, starts = nuclei(labels), [0]
        for left, right in pairwise(peaks):
            starts.append(
                min(
                    [right]
                    + [i for i in range(left + 1, right) if tuple(labels[i:right]) in onsets]
                )
            )
        for at, label in enumerate(labels):
            syllable, symbols = (
                sum(start <= at for start in starts),
                [x.rstrip("01") for x in labels],
            )
            peak = peaks[syllable - 1] if peaks else None
            role = peaks and ("onset" if at < peak else "coda" if at > peak else "nucleus")
            rows.append(
                {
                    "slot": f"{symbols[at]}.{symbols[: at + 1].count(symbols[at])}",
                    "stress": int(label[-1]) if at in peaks else None,
                    "position": at + 1,
                    "word_final": at == len(labels) - 1,
                    "utterance_initial": not rows,
                    "next.label": said[len(rows) + 1] if len(rows) + 1 < len(said) else None,
                    "syllable_role": role or None,
                    "syllable_initial": at in starts if peaks else None,
                    "syllable.position": syllable if peaks else None,
                    "syllable.stress": int(labels[peak][-1]) if peaks else None,
                    "word_token.position": word_number,
                    "word_token.n_syllables": len(peaks),
                    "word_token.last_token.label": labels[-1],
                    "utterance.position": number,
                    "utterance.n_words": len(words),
                    "utterance.speech_rate": len(nuclei(said))
                    / round(words[-1][0][1] - words[0][0][0], 9),
                }
            )
    return rows
