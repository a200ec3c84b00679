"""OpenGL as the judge of several lights, corner colours, mipmaps, blending, samples and shadows.

It makes its own mipmaps, picks its own levels, and blends the faces in the mesh's order.
"""

from collections.abc import Sequence

import moderngl
import numpy as np
from opengl_peer import Stage, clip_matrix

from lib3d import Camera, Lamp, Mesh, Sun
from lib3d.palette import NIGHT

VERTICES = """
#version 400
uniform mat4 to_clip;
in vec3 position, normal;
in vec4 color;
in vec2 uv;
out Corner { vec3 point, normal; vec4 color; vec2 uv; } corner;
void main() {
    gl_Position = to_clip * vec4(position, 1);
    corner.point = position, corner.normal = normal, corner.color = color, corner.uv = uv;
}
"""
FRAGMENTS = """
#version 400
uniform sampler2D picture, shadow_map;
uniform mat4 to_map;
uniform vec3 eye;
uniform vec4 places[8], tints[8];  // A lamp's place ends in 1, and a tint in the shine.
uniform float reaches[8], ambient;
in Corner { vec3 point, normal; vec4 color; vec2 uv; } pixel;
out vec4 result;
void main() {
    vec4 own = pixel.color * texture(picture, pixel.uv);
    vec3 n = normalize(pixel.normal), total = own.rgb * ambient;
    for (int i = 0; i < COUNT; i++) {
        vec3 gap = places[i].xyz - places[i].w * pixel.point, l = normalize(gap);
        vec3 arriving = tints[i].rgb / (1 + places[i].w * pow(length(gap) / reaches[i], 2));
        if (SHADOWS) {
            vec3 on_map = (to_map * vec4(pixel.point + 0.3 * n, 1)).xyz * 0.5 + 0.5;
            arriving *= step(on_map.z - 0.001, texture(shadow_map, on_map.xy).r);
        }
        float mirrored = pow(max(dot(n, normalize(l + normalize(eye - pixel.point))), 0), 64);
        if (dot(n, l) > 0)
            total += arriving * (own.rgb * (1 - ambient) * dot(n, l) + tints[i].a * mirrored);
    }
    result = vec4(min(total, 1), own.a);
    if (LEVELS) result = vec4(textureQueryLod(picture, pixel.uv).y, 0, 0, 1);
}
"""
CASTERS = """
#version 400
uniform mat4 to_map;
in vec3 position;
void main() { gl_Position = to_map * vec4(position, 1); }
"""


class OpenGLShaderPeer(Stage):
    """A smooth mesh with at most one texture, lit at each pixel.

    `shadows` is for one sun. Each frame draws a map of 1024×1024 that holds the whole mesh.
    """

    def __init__(
        self,
        mesh: Mesh,
        size: tuple[int, int],
        lights: Sequence[Sun | Lamp] = (),
        samples: int = 1,
        sampling: str = "trilinear",
        dtype: str = "f4",
        shadows: bool = False,
    ) -> None:
        super().__init__(mesh, size)
        context, count = self._context, len(mesh.faces)
        # Constants, so that llvmpipe compiles away whatever a scene does not use.
        fragments = FRAGMENTS.replace("COUNT", str(len(lights)))
        fragments = fragments.replace("LEVELS", str(sampling == "levels").lower())
        fragments = fragments.replace("SHADOWS", str(shadows).lower())
        if all(isinstance(it, Sun) and not it.shine for it in lights):
            fragments = fragments.replace("tints[i].a", "0.0").replace("places[i].w", "0.0")
        self._program = context.program(VERTICES, fragments)
        rgb = mesh.colors[:, None] if mesh.corner_colors is None else mesh.corner_colors
        rgba = np.ones((count, 3, 4))
        rgba[..., :3] = rgb / 255
        rgba[..., 3] = 1 if mesh.opacity is None else mesh.opacity[:, None]
        corners = {
            "position": mesh.vertices[mesh.faces],
            "normal": np.ones((count, 3, 3)) if not lights else mesh.corner_normals,
            "color": rgba,
            "uv": np.zeros((count, 3, 2)) if mesh.uv is None else mesh.uv,
        }
        content = [
            (self._buffer(it), f"{it.shape[2]}f", name)
            for name, it in corners.items()
            if self._program.get(name, None)
        ]
        self._triangles = context.vertex_array(self._program, content)
        pixels = mesh.textures[0].pixels if mesh.textures else np.full((1, 1, 3), 255, np.uint8)
        texture = context.texture(pixels.shape[1::-1], pixels.shape[2], pixels[::-1].tobytes())
        if sampling != "bilinear":
            texture.build_mipmaps()
        texture.use()
        self._light(lights)
        many = samples if samples > 1 else 0
        self._target = context.framebuffer(
            context.renderbuffer(size, dtype=dtype, samples=many),
            context.depth_renderbuffer(size, samples=many),
        )
        self._resolved = (
            context.framebuffer(context.renderbuffer(size, dtype=dtype)) if many else self._target
        )
        self._blends = mesh.opacity is not None
        self._shadows = self._shadow_pass(mesh, lights[0]) if shadows else None

    def _shadow_pass(
        self, mesh: Mesh, sun: Sun
    ) -> tuple[moderngl.Framebuffer, moderngl.VertexArray]:
        context, away = self._context, -np.divide(sun.direction, np.linalg.norm(sun.direction))
        axes = np.array([*np.linalg.svd([away])[2][1:], away])
        seen = mesh.vertices @ axes.T
        half, middle = 0.51 * np.ptp(seen, axis=0), (seen.min(axis=0) + seen.max(axis=0)) / 2
        to_map = np.vstack([np.column_stack([axes, -middle]) / half[:, None], (0, 0, 0, 1)])
        program = context.program(CASTERS, "#version 400\nvoid main() {}")
        depths = context.depth_texture((1024, 1024))
        depths.compare_func, depths.filter = "", (moderngl.NEAREST, moderngl.NEAREST)
        depths.use(1)
        self._program["shadow_map"] = 1
        for each in program, self._program:
            each["to_map"].write(to_map.astype("f4").tobytes("F"))
        corners = [(self._buffer(mesh.vertices), "3f", "position")]
        casters = context.vertex_array(program, corners, self._buffer(mesh.faces, "u4"))
        return context.framebuffer(depth_attachment=depths), casters

    def _light(self, lights: Sequence[Sun | Lamp]) -> None:
        places, tints, reaches = np.zeros((8, 4)), np.zeros((8, 4)), np.ones(8)
        for n, light in enumerate(lights):
            places[n] = (*light.position, 1) if isinstance(light, Lamp) else (*light.direction, 0)
            tints[n] = *np.multiply(light.color, light.strength / 255), light.shine
            reaches[n] = getattr(light, "reach", 1)
        for name, values in ("places", places), ("tints", tints), ("reaches", reaches):
            if uniform := self._program.get(name, None):
                uniform.write(values[: uniform.array_length].astype("f4").tobytes())
        if uniform := self._program.get("ambient", None):
            uniform.value = max((light.ambient for light in lights), default=1)

    def pixels(self, camera: Camera) -> np.ndarray:
        """(H, W, 3), as in `Frame.pixels`, but not rounded."""
        return 255 * self._picture(camera, "f4")

    def bytes(self, camera: Camera) -> np.ndarray:
        """The same in bytes, which is quickest from a peer whose `dtype` is "f1"."""
        return self._picture(camera, "f1")

    def levels(self, camera: Camera) -> np.ndarray:
        """(H, W): each pixel's mipmap level, from a peer whose `sampling` is "levels"."""
        return self._picture(camera, "f4")[..., 0]

    def _picture(self, camera: Camera, dtype: str) -> np.ndarray:
        with self._context as context:
            self._program["to_clip"].write(clip_matrix(camera, self.size).astype("f4").tobytes("F"))
            if uniform := self._program.get("eye", None):
                uniform.value = tuple(camera.eye)
            if self._shadows:
                target, casters = self._shadows
                context.enable_only(moderngl.DEPTH_TEST)
                target.use()
                target.clear()
                casters.render()
            context.enable_only(
                moderngl.DEPTH_TEST | moderngl.CULL_FACE | moderngl.BLEND * self._blends
            )
            self._target.use()
            self._target.clear(*np.divide(NIGHT, 255))
            self._triangles.render()
            if self._resolved is not self._target:
                context.copy_framebuffer(self._resolved, self._target)
            data = self._resolved.read(components=4, dtype=dtype)
        values = np.frombuffer(data, "f4" if dtype == "f4" else "u1")
        return values.reshape(*self.size[::-1], 4)[::-1, :, :3]
