"use strict";

/** @typedef {{positions: string, colours: string, corners: string}} PackedShape */

/** Three panes that turn together: the model, the query, and one over the other. */
class Viewer {
  /** @param {HTMLCanvasElement} canvas */
  constructor(canvas) {
    this.canvas = canvas;
    this.renderer = new THREE.WebGLRenderer({ canvas, antialias: true, alpha: true, preserveDrawingBuffer: true });
    this.camera = new THREE.OrthographicCamera(-1.25, 1.25, 1.25, -1.25, -100, 100);
    this.turn = new THREE.Quaternion();
    this.scenes = [];
    canvas.onpointerdown = (event) => canvas.setPointerCapture(event.pointerId);
    canvas.onpointermove = (event) => {
      if (!canvas.hasPointerCapture(event.pointerId)) return;
      const drag = new THREE.Euler(event.movementY / 120, event.movementX / 120, 0);
      this.turn.premultiply(new THREE.Quaternion().setFromEuler(drag));
      this.draw();
    };
    canvas.onwheel = (event) => {
      event.preventDefault();
      this.camera.zoom = Math.min(30, Math.max(0.02, this.camera.zoom * Math.exp(-event.deltaY / 600)));
      this.draw();
    };
    new ResizeObserver(() => this.draw()).observe(canvas);
  }

  /** @param {PackedShape} packed */
  static geometryOf(packed) {
    const bytes = (text) => Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0));
    const geometry = new THREE.BufferGeometry();
    geometry.setAttribute("position", new THREE.BufferAttribute(new Float32Array(bytes(packed.positions).buffer), 3));
    geometry.setAttribute("color", new THREE.BufferAttribute(bytes(packed.colours), 3, true));
    const corners = new Uint32Array(bytes(packed.corners).buffer);
    if (corners.length > 0) geometry.setIndex(new THREE.BufferAttribute(corners, 1));
    return geometry;
  }

  /** @param {THREE.BufferGeometry} geometry @param {object} look */
  static objectOf(geometry, look) {
    if (!geometry.index) {
      const size = Math.min(4, Math.max(1.6, 280 / Math.sqrt(geometry.attributes.position.count)));
      return new THREE.Points(geometry, new THREE.PointsMaterial({ ...look, size, sizeAttenuation: false }));
    }
    const surface = { flatShading: true, side: THREE.DoubleSide, shininess: 18, specular: 0x181818 };
    return new THREE.Mesh(geometry, new THREE.MeshPhongMaterial({ ...look, ...surface }));
  }

  /** @param {HTMLElement} section */
  showIn(section) {
    for (const scene of this.scenes) scene.traverse((part) => part.geometry && part.geometry.dispose());
    const [model, query] = [...section.querySelectorAll("[data-positions]")].map((shape) => Viewer.geometryOf(shape.dataset));
    const coloured = { vertexColors: THREE.VertexColors };
    // The model is drawn a little behind and the query see-through, so that shared surface shows as a blend.
    const behind = { color: 0x56b4e9, polygonOffset: true, polygonOffsetFactor: 2, polygonOffsetUnits: 100 };
    const inFront = { color: 0xe69f00, transparent: true, opacity: query.index ? 0.6 : 1 };
    const panes = [[[model, coloured]], [[query, coloured]], [[model, behind], [query, inFront]]];
    this.scenes = panes.map((pane) => {
      const scene = new THREE.Scene(), light = new THREE.DirectionalLight(0xffffff, 0.62);
      light.position.set(-0.4, 0.5, 1);
      const group = new THREE.Group();
      for (const [geometry, look] of pane) group.add(Viewer.objectOf(geometry, look));
      return scene.add(group, light, new THREE.AmbientLight(0xffffff, 0.42));
    });
    this.turn.set(0, 0, 0, 1);
    this.camera.zoom = 1;
    section.lastElementChild.before(this.canvas);
    this.draw();
  }

  draw() {
    const side = this.canvas.clientWidth / 3;
    if (side === 0) return;
    this.renderer.setPixelRatio(window.devicePixelRatio);
    this.renderer.setSize(3 * side, side, false);
    this.renderer.setScissorTest(true);
    this.camera.updateProjectionMatrix();
    this.scenes.forEach((scene, i) => {
      scene.children[0].quaternion.copy(this.turn);
      this.renderer.setViewport(i * side, 0, side, side);
      this.renderer.setScissor(i * side, 0, side, side);
      this.renderer.render(scene, this.camera);
    });
  }
}

// A browser allows only a few WebGL canvases, so one moves to whichever finding is asked for.
let viewer = null;
for (const button of document.querySelectorAll(".viewer button")) {
  button.onclick = () => {
    try {
      viewer ??= new Viewer(document.createElement("canvas"));
      viewer.showIn(button.parentElement);
    } catch (error) {
      button.textContent = "This browser cannot draw in 3D (WebGL is off)";
    }
  };
}
document.querySelector(".viewer button")?.click();
