# Where messages go. Whatever matches no route goes to the main agent. A change takes effect when you save.
#
#   biseo project add ~/code/trendlab    writes a project's route
#   biseo route "some message"           says where that would go, and why
#   biseo route --check                  runs the examples, and finds shadowed triggers
#
# A route with every key. Only `name` and one of `project`, `agent` and `action` are needed.
#
#  - name: trendlab
#    project: ~/code/trendlab            # or `agent: NAME`, or `action: braindump`
#    label: Trend Lab                    # on buttons
#    description: Follows AI news and compares products
#    aliases: [트렌드랩]                  # "트렌드랩한테 … 시켜줘"
#    commands: [sensing]                 # /sensing in chat
#    runs: sensing                       # the command that a trigger runs
#    subagents: [scout]
#    triggers: ["AI 센싱", "trend report"]
#    when:                               # tells apart routes that share a command or a trigger
#      topic: [AI, 인공지능]
#      output: [briefing, 브리핑]
#      framework: [Minto, 민토]
#      wiki: new                         # or `known`
#    examples: ["오늘 AI 센싱 돌려줘"]
#    model: sonnet
#    mcp_servers: [notion]               # your user-level servers are off unless named here

# When several routes match, a model may try before you are asked. `router: true` means opus.
# router: { model: opus }

routes:
