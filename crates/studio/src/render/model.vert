uniform mat4 to_clip;
uniform mat3 to_view;

layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec4 front;
layout(location = 3) in vec4 back;
layout(location = 4) in vec4 ink0;
layout(location = 5) in vec4 ink1;
layout(location = 6) in vec4 ink2;

out vec3 seen;
out vec3 own_normal;
out vec4 front_colour;
out vec4 back_colour;
// From 0 on each side of a triangle to 1 at the corner that faces it. Only a sheet's vertices are in that order.
out vec3 inward;
flat out mat3x4 inks;

void main() {
    gl_Position = to_clip * vec4(position, 1.0);
    seen = to_view * position;
    own_normal = to_view * normal;
    front_colour = front;
    back_colour = back;
    inward = vec3(equal(ivec3(gl_VertexID % 3), ivec3(2, 0, 1)));
    inks = mat3x4(ink0, ink1, ink2);
}
