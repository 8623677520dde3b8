"""Words one phone apart, found by what is left of each when one phone is taken out."""

import numpy as np
import pandas as pd

from graphphon.enrich.runs import Runs, lookup, scrambled


def find_neighbors(forms: pd.Series) -> pd.DataFrame:
    """Return `word`, `neighbor`, `position` and the two phones, for each pair both ways round.

    Args:
        forms: each word's phones with spaces between, indexed by word. A phone that one word
            has and the other lacks is paired with a missing value.
    """
    form_of_word, distinct = pd.factorize(forms)
    exploded = pd.Series(distinct, dtype="str").str.split(" ").explode()
    form = exploded.index.to_numpy(np.intp)
    phone, symbols = pd.factorize(exploded)
    runs = Runs(form)
    place = runs.offsets()

    in_place = scrambled(phone, place)
    before, after = in_place.cumsum(), scrambled(phone, place - 1).cumsum()
    start = lookup(before, runs.firsts - 1, 0)
    rest = (before - in_place - start[form]) + (after[runs.lasts][form] - after)
    gapped = pd.DataFrame({"form": form, "position": place + 1, "phone": phone, "rest": rest})
    whole = pd.DataFrame(
        {"form": form[runs.firsts], "phone": -1, "rest": before[runs.lasts] - start}
    )

    swapped = gapped.merge(gapped, on=["rest", "position"], suffixes=("", "_2"))
    shorter = gapped.merge(whole, on="rest", suffixes=("", "_2")).drop_duplicates(
        ["form", "form_2"]
    )
    turn = {"form": "form_2", "form_2": "form", "phone": "phone_2", "phone_2": "phone"}
    pairs = pd.concat(
        [swapped[swapped["form"] != swapped["form_2"]], shorter, shorter.rename(columns=turn)]
    )

    words = pd.DataFrame({"form": form_of_word, "word": forms.index})
    pairs = pairs.merge(words).merge(words.set_axis(["form_2", "neighbor"], axis=1))
    pairs = pairs.sort_values(["word", "neighbor"], ignore_index=True)
    names = pd.Index(symbols, dtype="str")
    return pairs[["word", "neighbor", "position"]].assign(
        phone=pd.Categorical.from_codes(pairs["phone"], names),
        neighbor_phone=pd.Categorical.from_codes(pairs["phone_2"], names),
    )
