"""Translate the sample test set with the models whose output `mtassay demo` ships.

Needs torch, transformers and sentencepiece, which are not dependencies of MT Assay. The first run
downloads the models from Hugging Face (under 2 GB). Runs on the CPU:

    python tools/translate_sample.py             # every system
    python tools/translate_sample.py t5-small    # only the named ones

Overwrites ingest/sample/texts/systems/<system>.txt. Decoding does not sample, so a rerun gives the same
text, short of floating-point differences between processors or library versions.
"""

import argparse
from pathlib import Path
from typing import NamedTuple

import torch
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

SAMPLE_TEXTS_DIRECTORY = Path(__file__).resolve().parents[1] / "ingest" / "sample" / "texts"
BATCH_SIZE = 16
T5_PROMPT = "translate English to German: "


class ModelConfig(NamedTuple):
    model: str
    prompt: str
    beam_count: int


SYSTEMS = {
    "t5-small": ModelConfig("google-t5/t5-small", T5_PROMPT, beam_count=1),
    "t5-small-beam": ModelConfig("google-t5/t5-small", T5_PROMPT, beam_count=4),
    "flan-t5-small": ModelConfig("google/flan-t5-small", T5_PROMPT, beam_count=1),
    "flan-t5-base": ModelConfig("google/flan-t5-base", T5_PROMPT, beam_count=1),
}


def translate_segments(config: ModelConfig, segments: list[str]) -> list[str]:
    """Return one translation for each of `segments`. Batches are sorted by length to minimize padding."""
    tokenizer = AutoTokenizer.from_pretrained(config.model)
    model = AutoModelForSeq2SeqLM.from_pretrained(config.model).eval()
    prompts = [config.prompt + segment for segment in segments]
    order = sorted(range(len(prompts)), key=lambda i: len(tokenizer.tokenize(prompts[i])))
    translations: dict[int, str] = {}
    for start in range(0, len(order), BATCH_SIZE):
        batch = order[start : start + BATCH_SIZE]
        inputs = tokenizer([prompts[i] for i in batch], padding=True, return_tensors="pt")
        # Twice the input length is enough for German, and bounds the output of a model that repeats itself.
        max_new_tokens = 2 * inputs["input_ids"].shape[1] + 10
        with torch.inference_mode():
            tokens = model.generate(
                **inputs, do_sample=False, num_beams=config.beam_count, max_new_tokens=max_new_tokens
            )
        translations.update(zip(batch, tokenizer.batch_decode(tokens, skip_special_tokens=True), strict=True))
    return [translations[i] for i in range(len(segments))]


def main() -> None:
    parser = argparse.ArgumentParser(description="Translate the sample test set.")
    parser.add_argument("systems", nargs="*", help=f"any of {', '.join(SYSTEMS)} (default: all)")
    names = parser.parse_args().systems or list(SYSTEMS)
    if unknown_names := [name for name in names if name not in SYSTEMS]:
        parser.error(f"unknown system: {', '.join(unknown_names)}")
    segments = (SAMPLE_TEXTS_DIRECTORY / "source.en.txt").read_text(encoding="utf-8").splitlines()
    for name in names:
        lines = translate_segments(SYSTEMS[name], segments)
        path = SAMPLE_TEXTS_DIRECTORY / "systems" / f"{name}.txt"
        path.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8", newline="\n")
        print(f"{name}: {len(lines)} segments", flush=True)


if __name__ == "__main__":
    main()
