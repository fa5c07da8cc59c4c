//! The calls to OpenGL 3.3 or WebGL 2.
#![allow(unsafe_code, reason = "every OpenGL call is unsafe")]

use std::sync::Arc;

use eframe::glow::{self, Context, HasContext};

use super::{Triangles, Vertex};
use crate::camera::Camera;

const HEADER: &str =
    if cfg!(target_family = "wasm") { "#version 300 es\nprecision highp float;\n" } else { "#version 330\n" };

/// A program, and buffers that hold some triangles.
pub struct Renderer {
    program: glow::Program,
    layout: glow::VertexArray,
    vertices: glow::Buffer,
    held: Arc<Triangles>,
}

impl Renderer {
    pub fn new(gl: &Context) -> Result<Self, String> {
        // SAFETY: eframe has made the context current. Each object comes from it, and the attributes lie within a
        // `Vertex`, in the order of its fields.
        unsafe {
            let program = gl.create_program()?;
            for (kind, source) in [
                (glow::VERTEX_SHADER, include_str!("model.vert")),
                (glow::FRAGMENT_SHADER, include_str!("model.frag")),
            ] {
                let shader = gl.create_shader(kind)?;
                gl.shader_source(shader, &format!("{HEADER}{source}"));
                gl.compile_shader(shader);
                gl.attach_shader(program, shader);
            }
            gl.link_program(program);
            if !gl.get_program_link_status(program) {
                return Err(format!(
                    "the graphics driver lacks OpenGL 3.3: {}",
                    gl.get_program_info_log(program)
                ));
            }
            let (layout, vertices) = (gl.create_vertex_array()?, gl.create_buffer()?);
            gl.bind_vertex_array(Some(layout));
            gl.bind_buffer(glow::ARRAY_BUFFER, Some(vertices));
            gl.bind_buffer(glow::ELEMENT_ARRAY_BUFFER, Some(gl.create_buffer()?));
            for place in 0..7 {
                let (count, kind, offset) = if place < 2 {
                    (3, glow::FLOAT, 12 * place)
                } else {
                    (4, glow::UNSIGNED_BYTE, 16 + 4 * place)
                };
                gl.enable_vertex_attrib_array(place as u32);
                gl.vertex_attrib_pointer_f32(
                    place as u32,
                    count,
                    kind,
                    place >= 2,
                    size_of::<Vertex>() as i32,
                    offset,
                );
            }
            gl.bind_vertex_array(None);
            Ok(Self { program, layout, vertices, held: Arc::default() })
        }
    }

    pub fn draw(&mut self, gl: &Context, triangles: &Arc<Triangles>, camera: Camera, pixels_a_point: f32) {
        // SAFETY: the context is the one that made these objects. `Triangles` only holds indices of its own
        // vertices, and the two draws cover exactly its indices.
        unsafe {
            gl.use_program(Some(self.program));
            gl.bind_vertex_array(Some(self.layout));
            if !Arc::ptr_eq(&std::mem::replace(&mut self.held, triangles.clone()), triangles) {
                gl.bind_buffer(glow::ARRAY_BUFFER, Some(self.vertices));
                gl.buffer_data_u8_slice(
                    glow::ARRAY_BUFFER,
                    bytemuck::cast_slice(&triangles.vertices),
                    glow::STREAM_DRAW,
                );
                gl.buffer_data_u8_slice(
                    glow::ELEMENT_ARRAY_BUFFER,
                    bytemuck::cast_slice(&triangles.indices),
                    glow::STREAM_DRAW,
                );
            }
            let uniform = |name| gl.get_uniform_location(self.program, name);
            gl.uniform_matrix_4_f32_slice(
                uniform("to_clip").as_ref(),
                false,
                &camera.to_clip().as_mat4().to_cols_array(),
            );
            gl.uniform_matrix_3_f32_slice(
                uniform("to_view").as_ref(),
                false,
                &camera.rotation().as_mat3().to_cols_array(),
            );
            gl.uniform_1_f32(uniform("pixels_a_point").as_ref(), pixels_a_point);
            gl.enable(glow::DEPTH_TEST);
            gl.clear(glow::DEPTH_BUFFER_BIT);
            let (opaque, all) = (triangles.opaque as i32, triangles.indices.len() as i32);
            gl.draw_elements(glow::TRIANGLES, opaque, glow::UNSIGNED_INT, 0);
            gl.depth_mask(false);
            gl.draw_elements(glow::TRIANGLES, all - opaque, glow::UNSIGNED_INT, 4 * opaque);
            gl.depth_mask(true);
            gl.disable(glow::DEPTH_TEST);
            gl.bind_vertex_array(None);
        }
    }
}
