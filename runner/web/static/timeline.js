// A run's events, in order.

import { element, legible, prose } from "./dom.js";

const STEERED = { paused: "Paused", resumed: "Resumed", taken_over: "You took control", handed_back: "You handed it back" };
const DECIDERS = { flag: "beforehand", policy: "by your policy", user: "by you" };

const remark = (label, text = "", tone = "") =>
  element("li.remark.text", {}, element(`b${tone && "."}${tone}`, {}, label), element("bdi", {}, legible(text)));

export class Timeline {
  #steps = new Map();
  #asked = new Map();
  #refused = new Set();
  #screen = null;

  /** `review` is called with a picture of the step that the user picks. */
  constructor(list, review) {
    this.list = list;
    this.review = review;
    this.isAtEnd = true;
    list.onscroll = () => (this.isAtEnd = list.scrollHeight - list.scrollTop - list.clientHeight < 60);
    new ResizeObserver(() => this.#follow()).observe(list);
  }

  add(events) {
    this.list.append(...events.map((event) => this.#itemFor(event)).filter(Boolean));
    if (events.length) this.#follow();
  }

  unpick() {
    this.list.querySelector("[aria-pressed=true]")?.setAttribute("aria-pressed", "false");
  }

  #follow() {
    if (this.isAtEnd) this.list.scrollTop = this.list.scrollHeight;
  }

  #itemFor(event) {
    switch (event.kind) {
      case "intent": return this.#begin(event);
      case "outcome": return this.#end(event);
      case "turn": return event.text && prose("li.thought", event.text);
      case "message": return prose(event.sender === "user" ? "li.message" : "li.thought", event.text);
      case "notice": return remark("Note", event.text);
      case "check": return event.ok ? remark("Check passed", event.text, "good") : remark("Check failed", event.text, "bad");
      case "steered": return remark(STEERED[event.what]);
      case "question": return this.#ask(event);
      case "decision": return this.#decided(event);
      case "connection": return this.#connection(event);
    }
  }

  #begin(intent) {
    const step = { before: this.#screen };
    const button = element("button", { ariaPressed: "false" }, element("span.number", {}, String(intent.step)), element("bdi", {}, legible(intent.summary)));
    button.onclick = () => {
      this.unpick();
      button.ariaPressed = "true";
      const isAimed = intent.point && step.before;
      const caption = `${isAimed ? "Before" : "After"} step ${intent.step}`;
      this.review({ screen: isAimed ? step.before : step.after, point: isAimed ? intent.point : null, caption });
    };
    this.#steps.set(intent.step, step);
    return (step.item = element("li.step", {}, button));
  }

  #end(outcome) {
    const step = this.#steps.get(outcome.step);
    this.#screen = outcome.screen ?? this.#screen;
    if (!step) return;
    step.after = this.#screen;
    step.item.classList.add(outcome.ok ? "done" : "broken");
    if (outcome.text) step.item.append(prose("p", outcome.text));
  }

  #ask(question) {
    this.#asked.set(question.id, question);
    // Its answer is a message, which has to come after it.
    if (question.topic === "question") return remark("The agent asked", question.text);
  }

  #decided(decision) {
    const question = this.#asked.get(decision.question);
    const text = question?.text ?? decision.text;
    if (decision.by === "nobody") return remark("Nobody answered", text, "bad");
    if (question?.topic === "question") return;
    return remark(`${decision.approved ? "Approved" : "Denied"} ${DECIDERS[decision.by]}`, text, decision.approved ? "good" : "bad");
  }

  #connection({ allowed, host, port, reason, flag }) {
    if (allowed || this.#refused.has(host)) return;
    this.#refused.add(host);
    return remark("Refused", `${host}:${port}: ${reason}${flag ? `; ${flag} allows it` : ""}`, "bad");
  }
}
