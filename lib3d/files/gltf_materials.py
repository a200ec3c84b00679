"""The materials of a glTF model, cut down to one colour, one texture and their transparency."""

from dataclasses import dataclass, field

import numpy as np

from lib3d import valid
from lib3d.files.colors import only_glows
from lib3d.files.gltf_data import Document
from lib3d.files.reading import ModelError
from lib3d.files.textures import Picture

WRAPS = {10497: "repeat", 33648: "mirror", 33071: "clamp"}
MODES = "OPAQUE", "MASK", "BLEND"


@dataclass
class Material:
    """What a primitive looks like."""

    light: np.ndarray | None = None  # the colour, as amounts of light from 0 to 1
    glows: bool = False
    alpha: float = 1
    alpha_mode: str = "OPAQUE"
    cutoff: float = 0.5
    double_sided: bool = False
    picture: Picture | None = None
    uv_name: str = "TEXCOORD_0"
    uv_matrix: np.ndarray = field(default_factory=lambda: np.eye(2))
    uv_offset: np.ndarray = field(default_factory=lambda: np.zeros(2))

    def placed(self, uv: np.ndarray) -> np.ndarray:
        """A primitive's (u, v) as places on the texture. glTF's v runs down the picture."""
        return (uv @ self.uv_matrix + self.uv_offset) * (1, -1) + (0, 1)

    def opacity(self, painted: np.ndarray | float) -> np.ndarray | float:
        """A face's opacity, given the alpha of its vertices. Its texture's comes on top."""
        alpha = np.clip(self.alpha * painted, 0, 1)
        return {"BLEND": alpha, "MASK": 1.0 * (alpha >= self.cutoff)}.get(self.alpha_mode, 1.0)


def read_material(document: Document, primitive: dict) -> Material:
    """A primitive's material, as far as it is sound."""
    material, use = Material(), None
    if "material" not in primitive:
        return material
    with document.extra("materials", "a material"):
        stated = document.item("materials", primitive["material"])
        material.light, use, material.glows = _shown(stated)
        _read_transparency(stated, material)
    if use:
        with document.extra("textures", "a texture"):
            _read_placing(use, material)
            material.picture = _picture(document, document.item("textures", use["index"]), material)
    return material


def _base(stated: dict) -> tuple[list, dict | None]:
    """The RGBA factor and the texture of the surface itself."""
    base, name = stated.get("pbrMetallicRoughness", {}), "baseColor"
    if older := stated.get("extensions", {}).get("KHR_materials_pbrSpecularGlossiness"):
        base, name = older, "diffuse"
    return base.get(f"{name}Factor", [1, 1, 1, 1]), base.get(f"{name}Texture")


def _read_transparency(stated: dict, material: Material) -> None:
    material.double_sided = stated.get("doubleSided") is True
    material.alpha = valid.number([*_base(stated)[0], 1][3], "its alpha")
    material.cutoff = valid.number(stated.get("alphaCutoff", 0.5), "its alphaCutoff")
    material.alpha_mode = valid.choice(stated.get("alphaMode", "OPAQUE"), MODES, "its alphaMode")


def _shown(stated: dict) -> tuple[np.ndarray, dict | None, bool]:
    """The colour and the texture to draw, and whether they are light that it gives off."""
    extensions, (factor, texture) = stated.get("extensions", {}), _base(stated)
    color = valid.vector(factor[:3], "its colour")
    glow = valid.vector(stated.get("emissiveFactor", (0, 0, 0))[:3], "its emissiveFactor")
    strength = extensions.get("KHR_materials_emissive_strength", {}).get("emissiveStrength", 1)
    glow = glow * valid.number(strength, "its emissiveStrength")
    if only_glows(color, glow):
        return glow, stated.get("emissiveTexture"), True
    return color, texture, False


def _read_placing(use: dict, material: Material) -> None:
    change = use.get("extensions", {}).get("KHR_texture_transform", {})
    material.uv_name = f"TEXCOORD_{change.get('texCoord', use.get('texCoord', 0))}"
    angle = valid.number(change.get("rotation", 0), "its rotation")
    cos, sin = np.cos(angle), np.sin(angle)
    scale = valid.numbers(change.get("scale", 1), "its scale")
    material.uv_matrix = np.eye(2) * scale @ [[cos, -sin], [sin, cos]]
    material.uv_offset = np.zeros(2) + valid.numbers(change.get("offset", 0), "its offset")


def _picture(document: Document, texture: dict, material: Material) -> Picture:
    sampler = document.item("samplers", texture["sampler"]) if "sampler" in texture else {}
    wrap = WRAPS[sampler.get("wrapS", 10497)], WRAPS[sampler.get("wrapT", 10497)]
    sources = (texture, *texture.get("extensions", {}).values())  # WebP comes by an extension.
    index = next((each["source"] for each in sources if "source" in each), None)
    if index is None:
        raise ModelError("it names no image")
    opaque, cutoff = material.glows or material.alpha_mode == "OPAQUE", None
    if material.alpha_mode == "MASK" and 0 <= material.cutoff <= material.alpha:
        cutoff = material.cutoff / (material.alpha or 1)  # It is the product that is tested.
    return Picture(*document.image(index), wrap, opaque, cutoff)
