// Runs inside Firefox at start-up, and tells traffic.py of each request's start and end.
(() => {
  const { classes, interfaces, results } = Components;
  const file = classes["@mozilla.org/file/local;1"].createInstance(interfaces.nsIFile);
  file.initWithPath("/tmp/firefox-requests");
  if (!file.exists()) return;
  const pipe = classes["@mozilla.org/network/file-output-stream;1"].createInstance(interfaces.nsIFileOutputStream);
  pipe.init(file, 0x02, -1, 0);

  function report(fields) {
    const line = JSON.stringify(fields) + "\n";
    pipe.write(line, line.length);
  }

  function failureOf(channel) {
    const { NS_OK, NS_BINDING_ABORTED, NS_BINDING_REDIRECTED, NS_BINDING_RETARGETED } = results;
    if ([NS_BINDING_ABORTED, NS_BINDING_REDIRECTED, NS_BINDING_RETARGETED].includes(channel.status)) return null;
    if (channel.URI.filePath == "/favicon.ico") return null;
    const request = `${channel.requestMethod} ${channel.URI.asciiSpec.slice(0, 200)}`;
    let status = 0;
    try {
      status = channel.responseStatus;
    } catch {
      // No response came.
    }
    if (status >= 400) return `${request}: HTTP ${status}`;
    return status || channel.status == NS_OK ? null : `${request}: no connection`;
  }

  Services.obs.addObserver(subject => {
    const channel = subject.QueryInterface(interfaces.nsIHttpChannel);
    const { TYPE_DOCUMENT, TYPE_BEACON, TYPE_PING, TYPE_MEDIA, TYPE_WEBSOCKET } = interfaces.nsIContentPolicy;
    const type = channel.loadInfo.externalContentPolicyType;
    if ([TYPE_BEACON, TYPE_PING, TYPE_MEDIA, TYPE_WEBSOCKET].includes(type)) return;
    report({ id: channel.channelId, url: channel.URI.asciiSpec.slice(0, 200), page: type == TYPE_DOCUMENT });
  }, "http-on-modify-request");

  Services.obs.addObserver(subject => {
    const channel = subject.QueryInterface(interfaces.nsIHttpChannel);
    report({ id: channel.channelId, failure: failureOf(channel) });
  }, "http-on-stop-request");
})();
