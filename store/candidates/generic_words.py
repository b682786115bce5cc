"""Words that name types in most programs, and therefore say nothing about one project's domain."""

_TEXT = """
abstract access action active adapter add api app application arg argument array async attribute auth
backend base body bool box buffer build builder button byte cache call callback card case change char check
child class cli client close code column command common component config configuration connection constant
content context control controller copy core count create current custom data database date debug default
definition delete dep description detail dialog dict directory display doc document edit element empty end
entry enum env environment error event exception exec factory failure feature field file filter find flag
folder form format full function generic get global group handle handler hash header helper html http icon
impl index info init input instance int interface internal invalid item iter iterator json key kind label
layout level limit line link list listener load loader local log logger main manager map menu message meta
metadata method mixin mock modal mode module name new next node null number object open operation option
output page pair panel param parameter parse parser part path pattern payload preview prop property public
query range raw read reader ref reference remove render request resolve response result return root row run
runtime scope search section select server service set setting setup shared simple size source start stat
state static status step store stream string struct style success summary support system tab table target
test text time timeout tree type unknown update url usage use user util valid validation value var variable
version view window work wrapper write writer
"""
GENERIC_WORDS = frozenset(_TEXT.split())
