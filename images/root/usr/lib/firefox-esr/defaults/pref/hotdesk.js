// Has Firefox run hotdesk.cfg at start-up, with the browser's own privileges.
pref("general.config.filename", "hotdesk.cfg");
pref("general.config.obscure_value", 0);
pref("general.config.sandbox_enabled", false);
