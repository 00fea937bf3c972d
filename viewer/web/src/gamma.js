// Brightens a finished picture. Passes that blend cannot each be brightened alone.

import { link } from "#gl";

/** One triangle that covers the screen. */
const VERTEX = `
void main() {
  gl_Position = vec4(gl_VertexID == 1 ? 3 : -1, gl_VertexID == 2 ? 3 : -1, 0, 1);
}`;

const FRAGMENT = `
uniform sampler2D picture;
uniform float gamma;
out vec4 colour;

void main() {
  colour = vec4(pow(texelFetch(picture, ivec2(gl_FragCoord), 0).rgb, vec3(gamma)), 1);
}`;

export class Gamma {
  /** @param {WebGL2RenderingContext} gl */
  constructor(gl) {
    this.gl = gl;
    this.shader = link(gl, VERTEX, FRAGMENT);
    this.copy = gl.createTexture();
  }

  /** @param {number} gamma */
  apply(gamma) {
    if (gamma === 1) return;
    const { gl } = this;
    gl.bindTexture(gl.TEXTURE_2D, this.copy);
    gl.copyTexImage2D(gl.TEXTURE_2D, 0, gl.RGB, 0, 0, gl.drawingBufferWidth, gl.drawingBufferHeight, 0);
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, gl.NEAREST);
    gl.useProgram(this.shader.program);
    gl.uniform1f(this.shader.uniform("gamma"), gamma);
    gl.bindVertexArray(null);
    gl.disable(gl.DEPTH_TEST);
    gl.drawArrays(gl.TRIANGLES, 0, 3);
    gl.enable(gl.DEPTH_TEST);
  }
}
