<?xml version="1.0" encoding="utf-8"?>
<propfind xmlns="DAV:" xmlns:c="urn:ietf:params:xml:ns:caldav">
  <prop>
    <resourcetype/>
    <displayname/>
    <current-user-principal/>
    <c:calendar-home-set/>
    <c:supported-calendar-component-set/>
  </prop>
</propfind>
