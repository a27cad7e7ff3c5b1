"""Download IBM's dense Granite 4.0 model and convert it to GGUF for llama.cpp.

conda-forge's llama.cpp ships no converter, and this one architecture needs little of it.

Usage: live_convert.py REPOSITORY OUTPUT.gguf
"""

import json
import sys
from pathlib import Path
from typing import Any

import gguf
import huggingface_hub
import ml_dtypes  # noqa: F401  (teaches numpy bfloat16)
import numpy as np
from safetensors.numpy import load_file

Tensor = np.ndarray[Any, Any]


def read_json(path: Path) -> Any:
    return json.loads(path.read_text(encoding="utf-8"))


def add_settings(out: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    if set(config["layer_types"]) != {"attention"} or config["num_local_experts"]:
        sys.exit("only dense, attention-only Granite models can be converted")
    out.add_block_count(config["num_hidden_layers"])
    out.add_context_length(config["max_position_embeddings"])
    out.add_embedding_length(config["hidden_size"])
    out.add_feed_forward_length(config["shared_intermediate_size"])
    out.add_head_count(config["num_attention_heads"])
    out.add_head_count_kv(config["num_key_value_heads"])
    out.add_rope_dimension_count(config["hidden_size"] // config["num_attention_heads"])
    out.add_rope_freq_base(config["rope_theta"])
    out.add_layer_norm_rms_eps(config["rms_norm_eps"])
    out.add_attention_scale(config["attention_multiplier"])
    out.add_embedding_scale(config["embedding_multiplier"])
    out.add_residual_scale(config["residual_multiplier"])
    out.add_logit_scale(config["logits_scaling"])
    out.add_vocab_size(config["vocab_size"])


def add_tokenizer(out: gguf.GGUFWriter, folder: Path, config: dict[str, Any]) -> None:
    tokenizer = read_json(folder / "tokenizer.json")
    tokens = [f"[PAD{i}]" for i in range(config["vocab_size"])]
    types = [gguf.TokenType.UNUSED] * len(tokens)
    for token, i in tokenizer["model"]["vocab"].items():
        tokens[i], types[i] = token, gguf.TokenType.NORMAL
    for added in tokenizer["added_tokens"]:
        tokens[added["id"]] = added["content"]
        types[added["id"]] = gguf.TokenType.CONTROL if added["special"] else gguf.TokenType.USER_DEFINED
    out.add_tokenizer_model("gpt2")
    out.add_tokenizer_pre("dbrx")
    out.add_token_list(tokens)
    out.add_token_types(types)
    out.add_token_merges([" ".join(pair) for pair in tokenizer["model"]["merges"]])
    out.add_bos_token_id(config["bos_token_id"])
    out.add_eos_token_id(config["eos_token_id"])
    out.add_pad_token_id(config["pad_token_id"])
    out.add_add_bos_token(False)
    out.add_chat_template((folder / "chat_template.jinja").read_text(encoding="utf-8"))


def interleave(weights: Tensor, heads: int) -> Tensor:
    """llama.cpp rotates neighbouring pairs of a head, where the checkpoint rotates its two halves."""
    return weights.reshape(heads, 2, -1, weights.shape[1]).swapaxes(1, 2).reshape(weights.shape)


def add_tensors(out: gguf.GGUFWriter, folder: Path, config: dict[str, Any]) -> None:
    source = load_file(folder / "model.safetensors")
    tensors = {"token_embd": source["model.embed_tokens.weight"], "output_norm": source["model.norm.weight"]}
    for i in range(config["num_hidden_layers"]):
        prefix = f"model.layers.{i}."
        layer = {k.removeprefix(prefix).removesuffix(".weight"): v for k, v in source.items() if k.startswith(prefix)}
        gate, up = np.split(layer["shared_mlp.input_linear"], 2)
        block = {
            "attn_norm": layer["input_layernorm"],
            "attn_q": interleave(layer["self_attn.q_proj"], config["num_attention_heads"]),
            "attn_k": interleave(layer["self_attn.k_proj"], config["num_key_value_heads"]),
            "attn_v": layer["self_attn.v_proj"],
            "attn_output": layer["self_attn.o_proj"],
            "ffn_norm": layer["post_attention_layernorm"],
            "ffn_gate": gate,
            "ffn_up": up,
            "ffn_down": layer["shared_mlp.output_linear"],
        }
        tensors |= {f"blk.{i}.{name}": weights for name, weights in block.items()}
    for name, weights in tensors.items():
        out.add_tensor(name + ".weight", weights.astype(np.float32 if weights.ndim == 1 else np.float16))


def main(repository: str, output: str) -> None:
    folder = Path(huggingface_hub.snapshot_download(repository, allow_patterns=["*.json", "*.jinja", "*.safetensors"]))
    config = read_json(folder / "config.json")
    out = gguf.GGUFWriter(output, "granite")
    out.add_name(repository)
    add_settings(out, config)
    add_tokenizer(out, folder, config)
    add_tensors(out, folder, config)
    out.write_header_to_file()
    out.write_kv_data_to_file()
    out.write_tensors_to_file()
    out.close()


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(sys.argv[1], sys.argv[2])
