"""Drives Spot for `cargo xtask bench exact` and `cargo xtask cross-check`.

time CASES FIRST LIMIT   one line for each case from number FIRST on; a case past LIMIT seconds ends the process
confirm CLAIMS           one line for each claim that Spot contradicts
"""

import json
import resource
import signal
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import buddy
import spot

MEMORY_LIMIT = 4 << 30
# Confirming that a complement lacks no word means complementing it again.
LARGEST_CONFIRMED_COMPLEMENT = 12


def everything(like: spot.twa_graph) -> spot.twa_graph:
    automaton = spot.make_twa_graph(like.get_dict())
    automaton.new_edge(automaton.new_state(), 0, buddy.bddtrue)
    return automaton


def is_included(sub: spot.twa_graph, sup: spot.twa_graph) -> bool:
    # Spot 2.16 complements some empty automata to the empty language.
    return bool(sub.is_empty() if sup.is_empty() else spot.contains(sup, sub))


def answer(case: dict[str, Any]) -> int:
    """1 if the property holds and 0 if not, or the states of the complement."""
    automata = [spot.automaton(text) for text in case["automata"]]
    if case["question"] == "complement":
        return int(spot.postprocess(spot.complement(automata[0]), "Buchi", "SBAcc", "Small").num_states())
    return int(is_included(everything(automata[0]) if len(automata) == 1 else automata[0], automata[-1]))


def time_cases(path: str, first: str, limit: str) -> None:
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY_LIMIT, MEMORY_LIMIT))
    for line in Path(path).read_text().splitlines()[int(first) :]:
        case = json.loads(line)
        # Python cannot interrupt Spot, so the signal keeps its default action.
        signal.setitimer(signal.ITIMER_VIRTUAL, float(limit))
        began = time.thread_time()
        try:
            result = {"answer": answer(case), "seconds": time.thread_time() - began}
        except (MemoryError, RuntimeError):
            result = None
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        print(json.dumps(result), flush=True)


def rejected_by(automaton: spot.twa_graph) -> spot.twa_graph:
    if automaton.is_empty():
        return everything(automaton)
    try:
        return spot.complement(automaton)
    except RuntimeError:
        # Spot 2.16 trips over a flag of its own on some Rabin automata, but not on their parity form.
        return spot.complement(spot.acd_transform(automaton))


def accepts(automaton: spot.twa_graph, word: str) -> bool:
    return bool(automaton.intersects(spot.parse_word(word).as_automaton()))


def is_right(sub: spot.twa_graph, sup: spot.twa_graph, counterexample: str | None) -> bool:
    if counterexample is None:
        return not sub.intersects(rejected_by(sup))
    return accepts(sub, counterexample) and not accepts(sup, counterexample)


def is_complement(automaton: spot.twa_graph, other: spot.twa_graph) -> bool:
    rejected = rejected_by(automaton)
    if other.num_states() > LARGEST_CONFIRMED_COMPLEMENT:
        word = rejected.accepting_word()
        return not automaton.intersects(other) and (word is None or bool(other.intersects(word.as_automaton())))
    return not automaton.intersects(other) and is_right(rejected, other, None)


def faults(claim: dict[str, Any]) -> list[str]:
    automaton = spot.automaton(claim["automaton"])
    checks = {"universality": is_right(everything(automaton), automaton, claim["rejected"])}
    if more := claim["more"]:
        checks["inclusion"] = is_right(spot.automaton(more["sub"]), automaton, more["not_included"])
        checks |= {name: is_complement(automaton, spot.automaton(text)) for name, text in more["complements"]}
        reduced = spot.automaton(more["reduced"])
        checks["reduction"] = is_right(reduced, automaton, None) and (
            reduced.num_states() > LARGEST_CONFIRMED_COMPLEMENT or is_right(automaton, reduced, None)
        )
    return [name for name, is_confirmed in checks.items() if not is_confirmed]


def confirm(path: str) -> None:
    for line in Path(path).read_text().splitlines():
        claim = json.loads(line)
        for fault in faults(claim):
            print(json.dumps(f"Spot contradicts the {fault} of\n{claim['automaton']}"))


if __name__ == "__main__":
    tasks: dict[str, Callable[..., None]] = {"time": time_cases, "confirm": confirm}
    tasks[sys.argv[1]](*sys.argv[2:])
