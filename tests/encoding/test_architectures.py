"""A tiny model, with random weights, of each architecture that needs care."""

import numpy as np
import pytest
from loopback import serve

import hubless
from hubless import InputError
from hubless.encoding.photo_encoder import POOLING

torch, transformers = map(pytest.importorskip, ("torch", "transformers"))
Image = pytest.importorskip("PIL.Image")

LAYERS = {
    "hidden_size": 16,
    "intermediate_size": 16,
    "num_attention_heads": 2,
    "num_hidden_layers": 1,
}
PATCHES = LAYERS | {"image_size": 64, "patch_size": 16}
STAGES = {"hidden_sizes": [8, 8, 8, 16], "depths": [1, 1, 1, 1], "image_size": 64}
WINDOWS = {
    "embed_dim": 8,
    "depths": [1, 1],
    "num_heads": [1, 1],
    "window_size": 4,
    "image_size": 64,
}
WORDS = ["<pad>", "<unk>", "a", "b", "c", "png", "http", "</s>"]
TEXT = LAYERS | {"vocab_size": 8, "max_position_embeddings": 24}
TEXT |= {"pad_token_id": 0, "bos_token_id": 1, "eos_token_id": 7}
SIZES = {
    **dict.fromkeys(("resnet", "regnet", "convnext", "convnextv2", "poolformer"), STAGES),
    **dict.fromkeys(("swin", "swinv2"), WINDOWS),
    **dict.fromkeys(("mobilenet_v1", "mobilenet_v2"), {"depth_multiplier": 0.25}),  # noqa: RUF024
    **dict.fromkeys(("clip", "siglip"), {"text_config": TEXT, "vision_config": PATCHES}),  # noqa: RUF024
    "bit": STAGES | {"num_groups": 2, "embedding_size": 8},
    "segformer": STAGES | {"num_attention_heads": [1, 1, 1, 1]},
    "efficientnet": {"width_coefficient": 0.1, "depth_coefficient": 0.1, "hidden_dim": 128},
    "mobilevit": {"hidden_sizes": [8, 8, 8], "neck_hidden_sizes": [8] * 7},
}


def save(architecture, folder):
    torch.manual_seed(0)
    config = transformers.AutoConfig.for_model(architecture, **SIZES.get(architecture, PATCHES))
    (network := transformers.AutoModel.from_config(config).eval()).save_pretrained(folder)
    processor = transformers.ViTImageProcessor(size={"height": 64, "width": 64})
    processor.save_pretrained(folder)
    return network, processor


def save_tokenizer(folder):
    from tokenizers import Tokenizer, models, pre_tokenizers, processors

    tokenizer = Tokenizer(models.WordLevel({word: at for at, word in enumerate(WORDS)}, "<unk>"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.post_processor = processors.TemplateProcessing("$A </s>", None, [("</s>", 7)])
    special = {"pad_token": "<pad>", "unk_token": "<unk>", "eos_token": "</s>"}
    fast = transformers.PreTrainedTokenizerFast(
        tokenizer_object=tokenizer, model_max_length=24, **special
    )
    fast.save_pretrained(folder)
    return fast


@pytest.fixture(scope="module")
def photos(tmp_path_factory):
    folder, rng = tmp_path_factory.mktemp("photos"), np.random.default_rng(0)
    for name in "ab":
        Image.fromarray(rng.integers(256, size=(64, 64, 3), dtype=np.uint8)).save(
            folder / f"{name}.png"
        )
    return folder


@pytest.mark.parametrize("architecture", POOLING)
def test_a_photo_gets_the_vector_that_its_architecture_is_meant_to_give(
    architecture, photos, tmp_path
):
    network, processor = save(architecture, tmp_path)
    network.config.mask_ratio = 0.0
    pixels = processor([Image.open(photos / "b.png")], return_tensors="pt")["pixel_values"]
    with torch.inference_mode():
        output = getattr(network, "get_image_features", network)(pixel_values=pixels)
    if architecture in ("segformer", "poolformer"):
        expected = output.last_hidden_state[0].flatten(1).mean(1)
    elif architecture == "ijepa":
        expected = output.last_hidden_state[0].mean(0)
    elif architecture in ("vit_mae", "vit_msn"):
        expected = output.last_hidden_state[0, 0]
    else:
        expected = output.pooler_output.flatten()
    found = hubless.encode(photos, tmp_path).matrix[1]
    np.testing.assert_allclose(found, expected, atol=1e-4 * float(expected.abs().max()))


def test_an_untested_architecture_is_refused(photos, tmp_path):
    transformers.YolosConfig().save_pretrained(tmp_path)
    with pytest.raises(InputError, match="its architecture is yolos"):
        hubless.encode(photos, tmp_path)


@pytest.mark.parametrize("architecture", ["vit", "bert"])
def test_missing_weights_are_refused(architecture, photos, tmp_path):
    network, _ = save(architecture, tmp_path)
    items = photos
    if architecture == "bert":
        (tmp_path / "preprocessor_config.json").unlink()
        items = ["a b"]
        save_tokenizer(tmp_path)
    weights = {name: one for name, one in network.state_dict().items() if "pooler" not in name}
    network.save_pretrained(tmp_path, state_dict=dict(weights))
    assert hubless.encode(items, tmp_path).matrix.shape[1] == 16
    weights.popitem()
    network.save_pretrained(tmp_path, state_dict=weights)
    with pytest.raises(InputError, match="lack the weights"):
        hubless.encode(items, tmp_path)


@pytest.mark.parametrize("architecture", ["clip", "siglip"])
def test_a_text_stays_text_and_is_padded_as_in_training(architecture, photos, tmp_path):
    network, _ = save(architecture, tmp_path)
    tokenizer = save_tokenizer(tmp_path)
    with serve(photos) as server:
        texts = ["a", "a b c a b c", server.url("a.png"), str(photos / "a.png")]
        found = hubless.encode(texts, tmp_path).matrix
    for text, vector in zip(texts, found, strict=True):
        tokens = tokenizer([text], padding="max_length", truncation=True, return_tensors="pt")
        with torch.inference_mode():
            expected = network.get_text_features(tokens["input_ids"], tokens["attention_mask"])
        np.testing.assert_allclose(vector, expected.pooler_output[0], atol=1e-4)


def test_a_role_takes_a_routers_route(tmp_path):
    from sentence_transformers import SentenceTransformer
    from sentence_transformers.models import Dense, Router

    save("bert", tmp_path / "bert")
    (tmp_path / "bert/preprocessor_config.json").unlink()
    save_tokenizer(tmp_path / "bert")
    routes = ([*SentenceTransformer(str(tmp_path / "bert")), Dense(16, 8)] for _ in range(2))
    model = SentenceTransformer(modules=[Router.for_query_document(*routes)])
    model.save(str(tmp_path / "router"))
    for role in ("query", "document"):
        found = hubless.encode(["a b"], tmp_path / "router", role).matrix
        np.testing.assert_allclose(found, getattr(model, f"encode_{role}")(["a b"]), atol=1e-5)
