// The connection to a live desktop. Whether its input counts is decided by the run's owner, not here.

import { address, post } from "./api.js";

const RETRY_MILLISECONDS = 500;
const SPECIAL_KEYS = { "\n": 0xff0d, "\t": 0xff09 };

export class Viewer {
  isConnected = false;
  /** "none", "asked" while the agent ends its action, or "held". */
  control = "none";
  trouble = "";
  #rfb = null;
  #name = "";
  #notBefore = 0;

  constructor(runId, container, onChange) {
    Object.assign(this, { runId, container, onChange });
  }

  /** Connects or disconnects as needed; it may be called any number of times. */
  async want(isWanted) {
    this.isWanted = isWanted;
    if (!isWanted) return this.#rfb?.disconnect();
    const module = await import("/novnc/core/rfb.js").catch(() => null);
    this.trouble = module ? "" : "The live view could not be loaded from the desktop image; reload to try again.";
    if (!module || !this.isWanted || this.#rfb || Date.now() < this.#notBefore) return;
    this.#name = crypto.randomUUID();
    // No listener is added for the server's clipboard, bell or name, so they go nowhere.
    const rfb = (this.#rfb = new module.default(this.container, `ws://${location.host}${address(`runs/${this.runId}/view/${this.#name}`)}`));
    Object.assign(rfb, { viewOnly: true, scaleViewport: true, background: "none", qualityLevel: 8, compressionLevel: 1, showDotCursor: true });
    rfb.addEventListener("connect", () => this.#become(true, "none"));
    rfb.addEventListener("disconnect", () => {
      this.#rfb = null;
      this.#notBefore = Date.now() + RETRY_MILLISECONDS;
      this.#become(false, "none");
    });
  }

  async take() {
    if (this.control !== "none") return;
    this.#become(this.isConnected, "asked");
    let isGranted = false;
    try {
      isGranted = (await post(`runs/${this.runId}/take_control`, { viewer: this.#name })).result;
    } finally {
      if (this.control === "asked") this.#become(this.isConnected, isGranted ? "held" : "none");
    }
    if (isGranted) this.#rfb?.focus();
  }

  async give() {
    await post(`runs/${this.runId}/hand_back`, { viewer: this.#name });
    this.#rfb?.blur();
    this.#become(this.isConnected, "none");
  }

  /** As key presses, so that no clipboard is involved. */
  type(text) {
    for (const character of text) {
      const code = character.codePointAt(0);
      this.#rfb?.sendKey(SPECIAL_KEYS[character] ?? (code <= 0xff ? code : 0x01000000 + code), null);
    }
    this.#rfb?.focus();
  }

  #become(isConnected, control) {
    Object.assign(this, { isConnected, control });
    if (this.#rfb) Object.assign(this.#rfb, { viewOnly: control !== "held", focusOnClick: control === "held" });
    this.onChange();
  }
}
