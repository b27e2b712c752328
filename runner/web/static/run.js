// The open run: its heading, questions, files and result, around the stage and the timeline.

import { address, get, poll, post } from "./api.js";
import { byId, element, legible, onPress, picture, prose, reconcile, setText } from "./dom.js";
import { Stage } from "./stage.js";
import { counted, showState, titleOf } from "./state.js";
import { Timeline } from "./timeline.js";
import { setUpWriter } from "./writer.js";

const TOPICS = { approval: "Approval needed", site: "A new site", question: "The agent asks" };
const CLOSE_UP = [520, 220];
const ARMING_MILLISECONDS = 400;

export function openRun(id, signal) {
  const root = byId("run").content.firstElementChild.cloneNode(true);
  const parts = Object.fromEntries([...root.querySelectorAll("[data-part]")].map((node) => [node.dataset.part, node]));
  const command = (name, fields, files) => post(`runs/${id}/${name}`, fields, files);
  const stage = new Stage(id, parts, signal, () => timeline.unpick());
  const timeline = new Timeline(parts.timeline, (moment) => stage.review(moment));
  let task;
  let offset = 0;

  function newQuestion({ id: question, topic, text, screen, point }) {
    const verdict = (tag, label, approved) => onPress(element(tag, {}, label), () => command("decide", { approved, question }));
    const approve = Object.assign(verdict("button.primary", "Approve", true), { disabled: true });
    // A second click meant for the last question must not approve this one.
    setTimeout(() => (approve.disabled = false), ARMING_MILLISECONDS);
    const enlarge = () => stage.review({ screen, point, caption: "The screen when it asked" });
    return element("section.question", {},
      element("h2", {}, TOPICS[topic]),
      prose("p", text),
      screen && element("button.proof", { title: "Show the whole screen", onclick: enlarge },
        picture(address(`runs/${id}/${screen}`), task.screen, point, point ? CLOSE_UP : undefined)),
      topic !== "question" && element("div.bar", {}, verdict("button", "Deny", false), approve));
  }

  function showRow(row) {
    const isLive = row.status === "running";
    showState(parts.status, row);
    const facts = [row.time, row.cost, row.turns && counted(row.turns, "turn"), counted(row.actions ?? 0, "action"), row.id];
    setText(parts.facts, facts.filter(Boolean).join("  ·  "));
    parts.pause.hidden = !isLive || Boolean(row.hold);
    parts.resume.hidden = row.hold !== "paused";
    parts.stop.hidden = !isLive;
    parts.say.hidden = !isLive || task.kind === "desk";
    const isAsked = row.questions.some(({ topic }) => topic === "question");
    parts.say.text.placeholder = isAsked ? "Your answer" : "Tell the agent something";
    reconcile(parts.questions, row.questions, newQuestion);
    stage.update(row);
  }

  function showFiles(files, more) {
    parts.files.hidden = !files.length;
    parts.files.replaceChildren(element("h2", {}, "New and changed files"),
      ...files.map(({ path, size }) => element("a", { href: address(`runs/${id}/files/${path}`), download: "" },
        element("bdi.line", {}, path), element("span.quiet.push", {}, size))),
      more ? element("p.quiet", {}, `And ${more} more; “hotdesk files ${id} -o DIR” fetches them all.`) : "");
  }

  function showEnding({ reason, answer, notes, has_report }) {
    parts.ending.hidden = false;
    parts.ending.replaceChildren(element("h2", {}, answer ? "Answer" : "How it ended"),
      prose("p.answer", answer || reason), ...[...(answer ? [reason] : []), ...notes].map((note) => prose("p.quiet", note)));
    parts.ending.after(parts.files);
    Object.assign(parts.report, { href: address(`runs/${id}/report`), hidden: !has_report });
  }

  function show(news) {
    if (news.task) {
      task = news.task;
      setText(parts.title, legible(titleOf({ task: task.text })));
      stage.setSize(task.screen);
    }
    const plan = news.events.findLast(({ kind }) => kind === "plan");
    if (plan) {
      parts.plan.hidden = !plan.text;
      setText(parts.plan.querySelector("p"), legible(plan.text));
    }
    showRow(news.row);
    timeline.add(news.events);
    if (news.files) showFiles(news.files, news.more_files);
    if (news.ending) showEnding(news.ending);
    offset = news.offset;
  }

  for (const name of ["pause", "resume", "stop"]) onPress(parts[name], () => command(name));
  setUpWriter(parts.say, { sendsOn: (event) => !event.shiftKey, send: (fields, files) => command("say", fields, files) });

  poll(async () => {
    const news = await get(`runs/${id}`, { offset }).catch((error) => error);
    if (news instanceof Error) {
      // Anything but a refusal may pass, and the banner tells of it meanwhile.
      if (news.status !== 400) return undefined;
      root.replaceChildren(prose("h1", news.message));
      return false;
    }
    show(news);
    return news.has_more || (news.ending ? false : undefined);
  }, 400, signal);
  return root;
}
