-- The to-dos that are open, that biseo added, or whose ids are in the JSON array ?1. ?2 starts a marker.
SELECT todo.uuid, todo.title, todo.status, todo.start, todo.startDate, todo.reminderTime, todo.deadline,
       todo.creationDate, todo.stopDate,
       substr(todo.notes, nullif(instr(todo.notes, ?2), 0) + length(?2), 64) AS marker,
       todo.rt1_repeatingTemplate IS NOT NULL AS repeats,
       -- Making a to-do repeat turns it into a template, and Things goes on with copies of it.
       todo.rt1_recurrenceRule IS NOT NULL OR project.rt1_recurrenceRule IS NOT NULL
           OR todo.trashed IS 1 OR heading.trashed IS 1 OR project.trashed IS 1 AS gone
FROM TMTask AS todo
LEFT JOIN TMTask AS heading ON heading.uuid = todo.heading
LEFT JOIN TMTask AS project ON project.uuid = coalesce(todo.project, heading.project)
WHERE todo.type = 0
  AND (todo.status = 0 OR instr(todo.notes, ?2) OR todo.uuid IN (SELECT value FROM json_each(?1)))
ORDER BY todo.creationDate, todo.uuid
