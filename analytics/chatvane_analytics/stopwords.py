"""Words that name no subject, in chat.

General lists drop words that matter to a community ("down", "back", "system", "fire", "bill") and
keep its small talk, so this one is written for chat. Words for faults stay out of it on purpose.
"""

_GRAMMAR = """
a about above across after again against ago all almost along already also although always am among
an and another any anybody anyhow anymore anyone anything anyway anyways anywhere are around as at
away be because been before behind being below between both but by can cannot could did do does
doing done during each either else enough etc even ever every everybody everyone everything
everywhere except far few for from further had has have having he hence her here hers herself him
himself his how however i if in inside instead into is it its itself just least less let lets lot
lots many may maybe me might mine more most mostly much must my myself neither never no nobody none
nor not nothing now of off often on once one ones only onto or other others otherwise our ours
ourselves out over own per perhaps quite rather same several shall she should since so some
somebody somehow someone something sometime sometimes somewhat somewhere soon still such than that
the their theirs them themselves then there therefore these they this those though through thru
thus till to together too toward towards two three under unless until up upon us very via vs was we
were what whatever when whenever where whereas wherever whether which while who whoever whole whom
whose why will with within without would yet you your yours yourself eg ie
"""
_CONTRACTIONS = """
ain't aren't can't couldn't didn't doesn't don't hadn't hasn't haven't he'd he'll i'd i'll i'm i've
isn't it'd it'll she'd she'll shouldn't that'd that'll they'd they'll they're they've wasn't we'd
we'll we're we've weren't won't would've could've should've wouldn't y'all you'd you'll you're you've
"""
_CONTRACTIONS_AS_TYPED = """
aint arent cant couldnt didnt doesnt dont hadnt hasnt havent heres hes im isnt itll ive shes
shouldnt thats theres theyre wasnt werent weve whats whos wont wouldnt yall youll youre youve
"""
_VAGUE = """
able actually apparently ask asked asking bad basically believe best better big bit came certainly
come comes coming completely couple currently day days definitely different especially eventually
exactly feel feels figure figured find fine found generally get gets getting give given gives
giving go goes going gone good got gotta gotten gonna great guess guy guys happen happened happens
honestly hope hopefully hoping idea kind kinda knew know knows last later like liked likely likes
literally little look looked looking looks made make makes making mean means meant need needed
needs new next obviously people possible possibly pretty probably put really recently right said
saw say saying says see seeing seem seemed seems seen simply sort sorta sound sounds stuff suppose
supposed sure take taken takes taking tell thing things think thinking thinks thought today told
tomorrow tonight took totally tried tries try trying use used uses using usually wanna want wanted
wanting wants way ways well went wonder wondering yesterday
"""
_SMALL_TALK = """
afaik afternoon agree agreed ah ahh aha alright amazing appreciate appreciated atm aw awesome aye
brb bro bruh btw buddy bye cheers congrats congratulations cool correct cuz cya damn dang dear dude
dunno eh evening excellent fair folks friend friends fuck fucking fwiw fyi gg glad gm gn goodbye
goodnight gotcha greetings ha hah happy heh hello hey heya hi hiya howdy huh idk iirc ikr imho imo
indeed interesting jk kk love luck man mate meh morning nah neat ngl nice night nope np nvm oh ohh
ok okay okey omg oof ooh oops perfect please pls plz ppl rn rofl shit sir smh sorry sup sweet tbh
thank thanks thankyou thanx tho thx tnx true ty tysm ugh uh um ur wb welcome whoa woah wow wtf ya
yah yay yea yeah yep yes yo yup
"""
# The commonest function words of the languages most often met beside English, less any that are
# also English words.
_OTHER_LANGUAGES = """
aber auch auf aus bei das dass dem der des ein eine einen es für habe ich ist mit nicht noch
nur oder schon sich sie sind und von wenn wie wir zu hallo danke
avec ce dans de du elle en est et il je la le les mais ne nous pas qui que sur tu un une vous
bonjour merci al como el esta hay las lo los muy para pero por se si una hola gracias
da em eu mas na não os uma você obrigado che di non sono het een ik niet dat voor ook maar
в во да для если есть же за и из как мне мы на не нет но ну по с так то ты у что это я привет спасибо
"""

STOP_WORDS = frozenset(
    " ".join((_GRAMMAR, _CONTRACTIONS, _CONTRACTIONS_AS_TYPED, _VAGUE, _SMALL_TALK, _OTHER_LANGUAGES)).split()
)

_ABROAD = """
aan alleen als altijd beetje bij daar dus echt eens eigenlijk geen gewoon goed heb hebben heeft hier
hij hoe inderdaad kunnen misschien mijn moet naar nee nog omdat staat toch uit veel volgens waar
weer weet wel wij wordt zal zelf zie zijn zit zo zou deze denk gaat iets jij jou jullie meer
alle alles bereits bisschen bitte dann dein denn diese dieser doch dort durch einem einen einer einfach
etwas ganz geht gerade gibt gut hab haben hast hatte ihr immer ja jemand jetzt kann kannst kein keine
können leider machen mehr mein meine mich mir muss nach nein nichts ohne sehr sein seit soll sollte
uns viel vielleicht vom weil wieder wird würde zum zur über
alors après aussi avez avoir beaucoup bien bon c'est ça cette chez comme d'un d'une déjà depuis donc
être faire fait faut ici j'ai leur même moi mon n'est ont oui peu peut pourquoi quand sont suis
très tous tout trop va vais voir vos votre à aux ces quoi
ahora algo aquí así bueno cuando del donde entonces eso este esto está estoy hace más mucho nada
porque puede qué sí sobre también tengo tiene todo ya agora ainda aqui isso mais meu minha muito
pra só também tem tenho tá vai é anche che cosa della gli grazie ho perché più quindi questo
aby ako alebo ani asi bol bolo bude budem co čo este ešte iba jak jako jen jsem kde ked keď když
lebo len mam mám máš možno mozno nebo neviem nie podla pri sa som tak takze takže tam teda ten teraz
treba uz už vsak zatial ze že ak ci či aj ale
będzie bo czy dla jest jeszcze już mnie może się tego też tylko więc
alla att av bara blir den denna det detta där efter eller finns från för har här inte jag kanske
kommer mig mycket någon något när och också ska skulle så är även vad ikke jeg og på til være
ama bir bu çok daha değil gibi için ve yok
был было вот все всё вы где его еще ещё или когда можно меня надо он они от тоже только там тут уже чтобы
"""
FOREIGN_STOP_WORDS = frozenset(_ABROAD.split()) | frozenset(_OTHER_LANGUAGES.split())
"""Function words of other languages."""

_ABROAD_AND_ENGLISH = """
ben dan die dit doen er hem hun kan lang men met nu of om op te toe van wat ze also bin da hat ist man
mal ob um war was weg wer wo zwar au car ma me on ou par plus pour sans sa ses son ta ton y con era le
mi no sea sin solo son su te tan tu com do dos ele ou ser sim ti sem pre pro tu ta sme od po ten ma
dig du ett fast ha han hur med min nog sen sig var vi vid vill
"""
FALSE_FRIENDS = frozenset(_ABROAD_AND_ENGLISH.split())
"""Function words of other languages that may name a subject in English, such as "die" and "van"."""

_TOO_VAGUE = """
actual add added adding ago answer available awhile bought bring buy case chance change check checked
close current doing earlier early easier easy end entire entirely expect experience fact first
finally forgot fully fun half happening hard hear heard help high higher hour hours huge imagine
info information interested keep large late leave left let long longer low lower main matter mention
mentioned mind minute minutes moment month months move nearly normal noticed number old original part
past person place plan planning play point previous proper properly question questions quick quickly
read real reason recent remember run running second seconds send sense sent set show showing shows
side similar simple single small specific start started stay stop stopped super talk talking time times
top tried turn turned understand wait waiting week weekend weeks work worked working works worries worth
wrong year years true false incorrect issue issues problem problems reply free
alive fresh heavy important smaller bigger larger rich random
"""
TOO_VAGUE = frozenset(_TOO_VAGUE.split())
"""Words that help to group messages, but make no title on their own."""
