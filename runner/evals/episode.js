// Starts one seeded MiniWoB++ episode, and tells the host its instruction and its reward.
function playEpisode(seed, milliseconds) {
  const tell = (path, fields) => fetch(path, { method: "POST", body: JSON.stringify(fields) });
  const endEpisode = core.endEpisode;
  core.endEpisode = (...outcome) => {
    if (WOB_DONE_GLOBAL) return;
    endEpisode(...outcome);
    tell("/reward", { raw: WOB_RAW_REWARD_GLOBAL });
    core.cover_div.textContent = "Episode over";
    core.cover_div.onclick = null;
  };
  // The benchmark's own observation is cropped to the task, so it shows neither the score nor the clock.
  for (const id of ["reward-display", "click-canvas"]) document.getElementById(id).style.display = "none";
  core.EPISODE_MAX_TIME = milliseconds;
  Math.seedrandom(seed);
  core.startEpisodeReal();
  const asked = core.getUtterance();
  tell("/instruction", { text: asked.utterance ?? asked });
}
