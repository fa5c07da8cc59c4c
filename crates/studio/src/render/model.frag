// Lit as exported pictures are. A triangle draws the lines on its own sides, so they never fight it for depth.

uniform float pixels_a_point;

in vec3 seen;
in vec3 own_normal;
in vec4 front_colour;
in vec4 back_colour;
in vec3 inward;
flat in mat3x4 inks;

out vec4 colour;

void main() {
    vec3 facet = normalize(cross(normalize(dFdx(seen)), normalize(dFdy(seen))));
    float agreement = dot(own_normal, facet);
    vec3 normal = abs(agreement) > 0.82 ? normalize(own_normal) * sign(agreement) : facet;
    float brightness = 0.54 + 0.38 * clamp(0.15 + dot(normal, vec3(-0.45, 0.66, 0.6)), 0.0, 1.0) + 0.1 * normal.z;
    vec4 base = gl_FrontFacing ? front_colour : back_colour;
    vec3 lit = base.rgb * (brightness + vec3(0.12, 0.0, -0.16) * (1.0 - brightness));

    vec3 rate = sqrt(dFdx(inward) * dFdx(inward) + dFdy(inward) * dFdy(inward)) + 1e-9;
    for (int side = 0; side < 3; side++) {
        // Lines thin out on triangles of a few pixels, where they would be all that shows.
        float width = min(inks[side].a * 16.0 * pixels_a_point, 0.1 / rate[side]);
        lit = mix(lit, inks[side].rgb, clamp(width + 0.5 - inward[side] / rate[side], 0.0, min(2.0 * width, 1.0)));
    }
    colour = vec4(lit * base.a, base.a);
}
