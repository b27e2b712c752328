// The screen of the open run: live, taken over, or a stored picture.

import { address } from "./api.js";
import { complain, legible, onPress, picture, setText } from "./dom.js";
import { Viewer } from "./viewer.js";

export class Stage {
  #row = null;
  #reviewed = null;
  #drawn = null;

  constructor(runId, parts, signal, onLeaveReview) {
    Object.assign(this, { runId, parts, signal, onLeaveReview });
    const viewer = (this.viewer = new Viewer(runId, parts.canvas, () => this.#render()));
    const take = () => {
      // Or the pointer would take control again on its way from the Hand back button.
      parts.armed.checked = false;
      this.review(null);
      viewer.take().catch(complain);
    };
    parts.take.onclick = take;
    parts.canvas.onpointermove = () => parts.armed.checked && !parts.take.disabled && take();
    onPress(parts.give, () => viewer.give());
    parts.back.onclick = () => this.review(null);
    parts.enlarge.onclick = () => (document.fullscreenElement ? document.exitFullscreen() : parts.stage.requestFullscreen());
    parts.paste.onsubmit = (event) => {
      event.preventDefault();
      viewer.type(parts.paste.elements[0].value);
      parts.paste.reset();
    };
    addEventListener("keydown", (event) => {
      if (viewer.control === "none" || !event.shiftKey || event.key !== "Escape") return;
      event.preventDefault();
      event.stopPropagation();
      parts.give.click();
    }, { capture: true, signal });
    document.addEventListener("visibilitychange", () => this.#render(), { signal });
    signal.addEventListener("abort", () => viewer.want(false));
  }

  setSize(size) {
    this.size = size;
    this.parts.glass.style.aspectRatio = size.join(" / ");
  }

  update(row) {
    this.#row = row;
    this.#render();
  }

  /** Shows a stored picture in place of the present one; null goes back. */
  review(moment) {
    this.#reviewed = moment;
    if (!moment) this.onLeaveReview();
    this.#render();
  }

  #render() {
    const { parts, viewer } = this;
    const row = this.#row;
    if (!row || this.signal.aborted) return;
    const isLive = row.status === "running";
    const hasControl = viewer.control !== "none";
    // The desktop's VNC server runs only while somebody looks.
    viewer.want(isLive && (hasControl || !document.hidden));

    const reviewed = hasControl ? null : this.#reviewed;
    const moment = reviewed?.screen ? reviewed : viewer.isConnected ? {} : { screen: row.screen };
    const drawn = `${moment.screen} ${moment.point}`;
    if (drawn !== this.#drawn) {
      parts.still.replaceChildren(...(moment.screen ? [picture(address(`runs/${this.runId}/${moment.screen}`), this.size, moment.point)] : []));
    }
    this.#drawn = drawn;

    parts.stage.classList.toggle("controlled", viewer.control === "held");
    parts.back.hidden = !reviewed;
    parts.take.hidden = parts.arming.hidden = !isLive || hasControl || Boolean(reviewed);
    parts.take.disabled = !viewer.isConnected || row.hold === "taken_over";
    parts.give.hidden = !hasControl;
    parts.paste.hidden = viewer.control !== "held";
    parts.blank.hidden = viewer.isConnected;
    setText(parts.back, isLive ? "Back to live" : "Back to the end");
    setText(parts.blank, isLive ? "The desktop is starting…" : "This run left no picture.");
    setText(parts.caption, reviewed?.caption ?? (isLive ? this.#liveCaption(row) : "The screen at the end"));
  }

  #liveCaption(row) {
    const { control, isConnected, trouble } = this.viewer;
    if (control === "held") return "You have control. Nothing is recorded.";
    if (control === "asked") return "Waiting for the agent's action to end…";
    if (!isConnected) return trouble || "Connecting…";
    if (row.hold) return row.hold === "paused" ? "Live · paused" : "Live · another view has control";
    if (row.questions.length) return "Live · waiting for you";
    return row.doing ? `Live · ${legible(row.doing)}` : "Live";
  }
}
