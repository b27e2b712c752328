<?xml version="1.0" encoding="UTF-8"?>
<!-- Without a menu file of its own, Openbox loads Debian's, which runs commands. -->
<openbox_menu xmlns="http://openbox.org/3.4/menu"/>
