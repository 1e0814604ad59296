//! Draws one frame of the interface, with the scene's picture in it.

use crate::App;
use crate::graphics::Graphics;
use crate::ui::picture::PICTURE;

pub struct Painter {
    graphics: Graphics,
    egui: egui_wgpu::Renderer,
}

impl Painter {
    pub fn new(graphics: &Graphics, format: wgpu::TextureFormat) -> Self {
        let mut egui = egui_wgpu::Renderer::new(&graphics.device, format, Default::default());
        let blank = graphics.texture(
            [1, 1],
            wgpu::TextureFormat::Rgba8Unorm,
            wgpu::TextureUsages::TEXTURE_BINDING,
            [1, 1],
        );
        let id = egui.register_native_texture(
            &graphics.device,
            &blank.create_view(&Default::default()),
            wgpu::FilterMode::Nearest,
        );
        assert_eq!(id, PICTURE, "the first texture that is registered");
        Self { graphics: graphics.clone(), egui }
    }

    /// Takes in a frame's textures. With a target, it also draws the frame there.
    pub fn paint(
        &mut self,
        context: &egui::Context,
        mut output: egui::FullOutput,
        app: &mut App,
        target: Option<&wgpu::Texture>,
    ) {
        let Graphics { device, queue, .. } = &self.graphics;
        let freed = std::mem::take(&mut output.textures_delta.free);
        for (id, deltas) in output.textures_delta.set.drain() {
            deltas.iter().for_each(|delta| self.egui.update_texture(device, queue, id, delta));
        }
        if let Some(target) = target {
            if let Some(picture) = app.draw() {
                self.egui.update_egui_texture_from_wgpu_texture(
                    device,
                    picture,
                    wgpu::FilterMode::Nearest,
                    PICTURE,
                );
            }
            let size_in_pixels = [target.width(), target.height()];
            let screen =
                egui_wgpu::ScreenDescriptor { size_in_pixels, pixels_per_point: output.pixels_per_point };
            let meshes = context.tessellate(output.shapes, output.pixels_per_point);
            let mut encoder = self.graphics.encoder();
            let uploads = self.egui.update_buffers(device, queue, &mut encoder, &meshes, &screen);
            let pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
                color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                    view: &target.create_view(&Default::default()),
                    resolve_target: None,
                    depth_slice: None,
                    ops: wgpu::Operations {
                        load: wgpu::LoadOp::Clear(wgpu::Color::BLACK),
                        store: wgpu::StoreOp::Store,
                    },
                })],
                ..Default::default()
            });
            self.egui.render(&mut pass.forget_lifetime(), &meshes, &screen);
            queue.submit(uploads.into_iter().chain([encoder.finish()]));
        }
        freed.iter().for_each(|id| self.egui.free_texture(id));
    }
}
