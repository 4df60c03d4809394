"""Wording that shows what a message does in a conversation."""

import re
from collections.abc import Callable
from functools import lru_cache

from chatvane_analytics.words import prose

_plain = lru_cache(maxsize=256)(prose)


def _cue(pattern: str) -> Callable[[str], bool]:
    compiled = re.compile(pattern, re.IGNORECASE | re.VERBOSE)
    return lambda text: bool(compiled.search(_plain(text)))


asks_the_room = _cue(
    r"""\b(?:any\ ?(?:one|body)|any1|(?:can|could|does|would|will)\ some(?:one|body)
      |any\ (?:ideas?|help|advice|tips|suggestions?|thoughts|pointers|recommendations?)
      |(?:please|pls|plz)\ (?:help|advise)|need\ (?:some\ )?help|help\ me|how\ (?:do|can|would|should)\ i
      |is\ there\ (?:a|any)\ ?way|what\ am\ i\ (?:doing|missing)
      |iemand|jemand|quelqu'un|alguien|alguém|qualcuno|någon|ktoś|кто-нибудь|подскажите)\b"""
)
asks = _cue(
    r"""[?？¿] | \b(?:wondering|looking\ for|question)\b
      | (?:^|[.!,\n]\s*)(?:how|what|where|why|which|when|is|are|does|do|can|could)
        \ (?:is|are|do|does|can|to|i|it|the|there)\b"""
)
speaks_of_self = _cue(r"\b(?:i|i'm|im|i've|my|me|we|our)\b|\bcan'?t\b")
speaks_to_one = _cue(
    r"(?<!thank\ )(?<!how\ do\ )(?<!how\ can\ )\b(?:you|your|you're|yours|u|ur)\b(?!\ (?:guys|all|folks))"
)
carries_on = _cue(
    r"""^\W*(?:and|but|or|so(?!\ (?:i|my)\b)|also|then|because|though|like|oh+|ah+|hm+|huh|wait|wow|lol
      |haha\w*|nice|cool|sweet|awesome|great|interesting|indeed|true|agreed|exactly|weird|strange|odd
      |yes|yeah|yea|yep|yup|no(?=[,.!]|\ way)|nope|nah|sure|ok|okay|well|right|thanks|thank
      |mine|it|its|that|thats|they|those|he|she|maybe|perhaps|probably)\b"""
)
"""It leans on what was said before."""
answers = _cue(
    r"""^\W*(?:yes|yeah|yep|yup|yea|no|nope|nah|not|sure|correct|try|check|use|see|go\ to|just|only|should
      |probably|maybe|depends|sounds|looks|seems|that|it|they|there|afaik|iirc|i\ (?:think|believe|don'?t))\b
    | (?<!thank\ )\b(?:you|your|you're|u|ur)\b"""
)
_QUESTION_WORD = r"""(?:how|what|what's|whats|where|why|which|when|who|is|are|am|does|do|did
    |can|could|will|would|should|has|have|any|if)\b"""
asks_plainly = _cue(
    rf"""^\W*(?:(?:hi|hey|hello)\W+(?:\w+\W+)?)?{_QUESTION_WORD}
      | (?:[.!?,:\n-]|\b(?:but|and|so)\b)\s*{_QUESTION_WORD}[^?\n]{{0,300}}\?"""
)
queries = _cue(r"^\W*(?:what|which)(?:\ \w+){1,3}\?")
"""It opens with a short query, as "Which version?" does."""
thanks = _cue(
    r"^(?!.*(?:\?|\bany|advance|\bbump)).*\b(?:thanks|thank\ you|thx|cheers|danke|merci|bedankt|gracias)\b"
)
acknowledges = _cue(
    r"""^\W*(?:ok|okay|ah+|oh+|aha|yes|yeah|yep|yup|cool|great|perfect|awesome|nice|gotcha|understood
      |will\ do|i\ see|got\ it|makes\ sense|no\ worries)\b(?!.*\b(?:any|still|nobody|no\ one))"""
)
"""It takes up something that the writer was told."""
settles = _cue(
    r"""\b(?:never\ ?mind|nvm|disregard|ignore\ (?:me|that|this)|false\ alarm|my\ (?:bad|mistake)
      |all\ good|(?<!not\ )(?<!n't\ )(?<!be\ )(?<!get\ )(?:solved|resolved|sorted|fixed)
      |(?:figured|worked)\ (?:it|this|that)\ out
      |found\ (?:it|them|the\ (?:answer|problem|issue|solution|cause))
      |got\ it\ (?:to\ )?work\w*|that\ (?:did\ it|worked)
      |answer\w*\ (?:to\ )?my(?:\ own|self)|now\ (?:it\ )?works
      |(?<!not\ )(?<!n't\ )(?:works|working)\ (?:fine\ )?(?:now|again)
    )\b(?![^.!\n]*(?:\?|\bbut\b|\bstill\b))"""
)
owns_up = _cue(
    r"""\b(?:aware|known|investigat\w+|looking\ into|working\ on|(?:hot)?fix\w*|resolved|restored
      |sorry|apolog\w+|reproduce\w*|logged|outage|workaround|roll\w*\ back)\b"""
)
"""Staff admit to a fault, or say that it is mended."""
wishes = _cue(
    r"""\b(?:please|pls|plz|wish|request\w*|suggest\w*|feature|option|ability|add\w*|support|needs?|should|want
      |(?:would|it'd|i'd)\ (?:\w+\ )?(?:be|love|like)|(?:can|could)\ (?:we|you)|any\ (?:chance|plans?))\b"""
)
