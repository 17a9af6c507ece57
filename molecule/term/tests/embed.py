"""Runs in a container: finds a model by its name, offline, and prints how alike it finds a sentence and two others."""

import json
import sys

import numpy
import onnxruntime
from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

name, *sentences = sys.argv[1:]
tokenizer = Tokenizer.from_file(hf_hub_download(name, "tokenizer.json")).compile()
model = onnxruntime.InferenceSession(hf_hub_download(name, "onnx/model_quantized.onnx"))


def embedding(sentence):
    ids = numpy.array([tokenizer.encode(sentence, padding=None).ids], dtype=numpy.int64)
    inputs = {"input_ids": ids, "attention_mask": numpy.ones_like(ids), "token_type_ids": numpy.zeros_like(ids)}
    mean = model.run(None, inputs)[0][0].mean(axis=0)
    return mean / numpy.linalg.norm(mean)


first, *others = map(embedding, sentences)
print(json.dumps([float(first @ other) for other in others]))
