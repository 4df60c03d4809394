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
    r"""\b(?:any\ ?(?:one|body)(?![.!]|$)|any1|(?:can|could|does|would|will)\ some(?:one|body)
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
    rf"""^\W*(?:(?:hi|hey|hello)\W+(?:\w+\W+)?)?
        (?!when\ (?:i|\w+ing)\b|if\b[^?]*$|how\ about){_QUESTION_WORD}
      | (?:[.!?,:\n-]|\b(?:but|and|so)\b)\s*{_QUESTION_WORD}[^?\n]{{0,300}}\?"""
)
reports = _cue(
    r"""^\W*(?:(?:hi|hey|hello)\b[^.!\n]{0,20}[.!\n]\s*)?(?:[^.!\n]|\.\S){0,120}?
      (?:\b(?:can'?t|cannot|won'?t|doesn'?t|don'?t\ (?:work|load|show|get)|isn'?t|aren'?t|unable|not\ able
        |not\ (?:\w+ing|work|been|received)|(?:haven'?t|never|didn'?t)\ (?:got|get|received?)
        |no\ (?:sound|audio|signal)|crash\w*|error\w*|fail\w*|stuck|broke\w*|freez\w+|frozen?|hangs?
        |keeps?\ \w+ing|stopped|bug\w*|lag\w*|disappear\w*|vanish\w*|missing|gone
        |blank|empty|down|charged|wrong|times?\ ?out|disconnect\w*)\b)"""
)
"""Its first sentence says what is wrong."""
announces = _cue(
    r"""\b(?:i(?:'ve|\ have)?\ (?:just\ )?(?:started|made|created|built|released|published|fixed)
      |creating\ a\ thread|my\ \w*\ ?project)\b"""
)
queries = _cue(r"^\W*(?:(?:what|which)(?:\ \w+){1,3}\?|(?:do|did|have|are)\ you\ (?:mean|tr[iy]|us|check))")
"""It opens with a short query, as "Which version?" does."""
thanks = _cue(
    r"^(?!.*(?:\?|\bany|advance|\bbump)).*\b(?:thanks|thank\ you|thx|cheers|danke|merci|bedankt|gracias)\b"
)
acknowledges = _cue(
    r"""^\W*(?:ok|okay|ah+|oh+|aha|yes|yeah|yep|yup|cool|great|perfect|awesome|nice|gotcha|understood
      |roger|rgr|right\ so|will\ do|i\ see|got\ it|makes\ sense|no\ worries
    )\b(?!.*\b(?:any|still|nobody|no\ one))"""
)
"""It takes up something that the writer was told."""
settles = _cue(
    r"""\b(?:never\ ?mind|nvm|disregard|ignore\ (?:me|that|this)|false\ alarm|my\ (?:bad|mistake)
      |all\ good|(?<!not\ )(?<!n't\ )(?<!be\ )(?<!get\ )(?<!get\ it\ )(?<!get\ this\ )
        (?:solved|resolved|sorted|fixed)
      |(?:figured|worked)\ (?:it|this|that)\ out
      |found\ (?:it|them|the\ (?:answer|problem|issue|solution|cause))
      |got\ it\ (?:to\ )?work\w*|that\ (?:did\ it|worked)
      |answer\w*\ (?:to\ )?my(?:\ own|self)|now\ (?:it\ )?works
      |works\ (?:great|fine)(?=\ with|\W*$)|finally\ able|i\ succes+ful+y
      |(?:like|as)\ you\ (?:said|suggested)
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
