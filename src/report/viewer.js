"use strict";

/** One hue that lightens steadily, so that colour-blind readers can follow it: dark where the surfaces meet. */
const RAMP = [[0, 128, 112], [70, 178, 162], [160, 212, 202], [226, 226, 230]];

/** @typedef {{positions: string, distances: string, colours: string, corners: string, wide: boolean}} PackedShape */

/** @typedef {{at: number[], normal: number[]}} Mark */

/** Three panes that turn together: the model, the query, and one over the other. */
class Viewer {
  /** @param {HTMLCanvasElement} canvas */
  constructor(canvas) {
    this.canvas = canvas;
    this.renderer = new THREE.WebGLRenderer({ canvas, antialias: true, alpha: true, preserveDrawingBuffer: true });
    this.camera = new THREE.OrthographicCamera(-1.04, 1.04, 1.04, -1.04, -2, 2);
    this.turn = new THREE.Quaternion();
    this.scenes = [];
    this.pins = [];
    canvas.onpointerdown = (event) => canvas.setPointerCapture(event.pointerId);
    canvas.onpointermove = (event) => {
      if (!canvas.hasPointerCapture(event.pointerId)) return;
      const drag = new THREE.Euler(event.movementY / 120, event.movementX / 120, 0);
      this.turn.premultiply(new THREE.Quaternion().setFromEuler(drag));
      this.draw();
    };
    canvas.onwheel = (event) => {
      event.preventDefault();
      this.camera.zoom = Math.min(30, Math.max(0.5, this.camera.zoom * Math.exp(-event.deltaY / 600)));
      this.draw();
    };
    new ResizeObserver(() => this.draw()).observe(canvas);
  }

  /** @param {PackedShape} packed */
  static geometryOf(packed) {
    const bytes = (text) => Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0));
    const distances = bytes(packed.distances);
    const colours = packed.colours ? bytes(packed.colours) : new Uint8Array(3 * distances.length);
    if (!packed.colours) distances.forEach((distance, i) => {
      const place = (distance / 256) * (RAMP.length - 1), low = Math.floor(place);
      colours.set(RAMP[low].map((value, k) => value + (place - low) * (RAMP[low + 1][k] - value)), 3 * i);
    });
    const geometry = new THREE.BufferGeometry();
    const positions = Float32Array.from(new Int16Array(bytes(packed.positions).buffer), (value) => value / 32767);
    geometry.setAttribute("position", new THREE.BufferAttribute(positions, 3));
    geometry.setAttribute("color", new THREE.BufferAttribute(colours, 3, true));
    const corners = new (packed.wide ? Uint32Array : Uint16Array)(bytes(packed.corners).buffer);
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

  /** A number that stands beside its place and points at it. @param {Mark} mark @param {number} index */
  static pinOf(mark, index) {
    const pen = Object.assign(document.createElement("canvas"), { width: 128, height: 128 }).getContext("2d");
    Object.assign(pen, { lineWidth: 4, strokeStyle: "#1c2430", fillStyle: "#fff", font: "bold 40px sans-serif", textAlign: "center" });
    pen.stroke(new Path2D("M2 126 L74 54"));
    const disc = new Path2D();
    disc.arc(94, 34, 30, 0, 2 * Math.PI);
    pen.fill(disc);
    pen.stroke(disc);
    pen.fillStyle = pen.strokeStyle;
    pen.fillText(index + 1, 94, 48);
    const pin = new THREE.Sprite(new THREE.SpriteMaterial({ map: new THREE.CanvasTexture(pen.canvas), depthTest: false }));
    pin.center.set(0, 0);
    pin.position.fromArray(mark.at);
    pin.userData.normal = new THREE.Vector3().fromArray(mark.normal);
    return pin;
  }

  /** Turns the shapes so that a direction points at the eye, from a little aside. @param {number[]} normal */
  face(normal) {
    this.turn.setFromUnitVectors(new THREE.Vector3().fromArray(normal), new THREE.Vector3(0.2, 0.3, 1).normalize());
    this.draw();
  }

  /** @param {{model: PackedShape, query: PackedShape}} shapes @param {boolean} posed @param {Mark[]} marks */
  show(shapes, posed, marks) {
    for (const scene of this.scenes) scene.traverse((part) => part.geometry && part.geometry.dispose());
    const model = Viewer.geometryOf(shapes.model), query = Viewer.geometryOf(shapes.query);
    const byDistance = posed ? { vertexColors: THREE.VertexColors } : { color: 0xb0b8c4 };
    // The model is drawn a little behind and the query see-through, so that shared surface shows as a blend.
    const behind = { color: 0x56b4e9, polygonOffset: true, polygonOffsetFactor: 2, polygonOffsetUnits: 4000 };
    const inFront = { color: 0xe69f00, transparent: true, opacity: query.index ? 0.6 : 1 };
    const panes = [[[model, byDistance]], [[query, byDistance]], posed ? [[model, behind], [query, inFront]] : []];
    this.scenes = panes.map((pane) => {
      const scene = new THREE.Scene(), light = new THREE.DirectionalLight(0xffffff, 0.62);
      light.position.set(-0.4, 0.5, 1);
      const group = new THREE.Group();
      for (const [geometry, look] of pane) group.add(Viewer.objectOf(geometry, look));
      return scene.add(group, light, new THREE.AmbientLight(0xffffff, 0.42));
    });
    this.pins = this.scenes.slice(0, 2).flatMap((scene) => marks.map((mark, i) => {
      const pin = Viewer.pinOf(mark, i);
      scene.children[0].add(pin);
      return pin;
    }));
    this.turn.set(0, 0, 0, 1);
    this.camera.zoom = 1;
    if (marks.length > 0 && marks[0].normal[2] < 0.5) this.face(marks[0].normal);
    else this.draw();
  }

  draw() {
    const side = this.canvas.clientWidth / 3;
    if (side === 0) return;
    this.renderer.setPixelRatio(window.devicePixelRatio);
    this.renderer.setSize(3 * side, side, false);
    this.renderer.setScissorTest(true);
    this.camera.updateProjectionMatrix();
    for (const pin of this.pins) {
      pin.scale.setScalar(0.26 / this.camera.zoom);
      pin.material.opacity = pin.userData.normal.clone().applyQuaternion(this.turn).z < -0.1 ? 0.3 : 1;
    }
    this.scenes.forEach((scene, i) => {
      scene.children[0].quaternion.copy(this.turn);
      this.renderer.setViewport(i * side, 0, side, side);
      this.renderer.setScissor(i * side, 0, side, side);
      this.renderer.render(scene, this.camera);
    });
  }
}
