package interpret

import "strings"

var languages = []*language{&english, &spanish, &portuguese, &french, &german}

const (
	englishStems = `(accept|add|append|appl[yi]|approv|archiv|assign|attach|book|cancell?|chang|clear|clos|comment|` +
		`complet|confirm|cop[yi]|correct|creat|declin|delet|disabl|draft|dropp?|edit|email|enabl|enter|eras|fil|` +
		`finish|fix|flagg?|forward|import|insert|invit|label|link|logg?|mark|merg|messag|modif[yi]|mov|notif[yi]|` +
		`order|post|publish|record|register|reject|remind|remov|renam|reopen|replac|repl[yi]|reschedul|resolv|` +
		`restor|sav|schedul|shar|stor|submitt?|switch|sync|tagg?|transferr?|trash|updat|upload)`
	// englishReports are understood in the middle of any language.
	englishReports = englishStems + `ed|done|sent`
)

var english = language{
	common: strings.Fields(`about and any are but can could did does from has have hello here his how it its none
		nothing one only or she should that the their there they this three two what when where which who with would
		yet you your`),
	asking: opening(`((please|and|can you|could you) )*(who|what|when|where|which|why|how|is|are|do|does|did|any|` +
		`hi|hello|hey|thanks|show|list|find|search|look|check|read|get|give|tell|count|compare|explain|summari[sz]e)`),
	verbs: anywhere(englishStems+`(e|ed|ing)?`,
		`bought|buy|done|gone|made|make|noted?|paid|pay|put|reset|send|sending|sent|set|told|write|written|wrote`),
	reports: anywhere(`been|care|handled|i ve|i have|longer|new|now|sorted|success\w*|went through`),
}

//nolint:misspell // It is Spanish.
var spanish = language{
	common: strings.Fields(`algo aquí ayudarte cuál del dos el ellos en encontré es esta está están este hay hola las
		los más ninguna ningún para pero por puedo que qué según sí sobre son su sus también tiene tienes tres tus y`),
	asking: opening(`((por favor|y|me|puedes|podrias|a|con|de|en) )*(quien(es)?|que|cuando|donde|cual(es)?|por que|` +
		`como|cuant[oa]s?|hay|es|son|estan?|tengo|tenemos|tienen?|algun[oa]?|hola|buen[oa]s|gracias|dime|dame|` +
		`(muestra|mostrar|ensena|lista|busca|encuentra|mira|lee|ve|deci|cuenta|compara|explica|resum[ei])r?(me)?)`),
	verbs: anywhere(englishReports,
		`(acept|actualiz|adjunt|agreg|anot|anul|aplaz|aplic|aprob|apunt|archiv|asign|borr|cambi|cancel|cerr|cierr|`+
			`complet|confirm|cre|desactiv|edit|elimin|envi|fusion|guard|insert|invit|mand|modific|notific|program|`+
			`public|rechaz|registr|renombr|reprogram|reserv|restaur|sincroniz|traslad|vincul)`+
			`(a|ar|as|e|o|ad[oa]s?|ando|amos|aron)(me|l[oae]s?)?`,
		`(agend|coment|copi|etiquet|marc|pag)(ar|ad[oa]s?)`,
		`(anad|compart|correg|escrib|mov|muev|reabr|respond|sub|transfer)(e|es|er|ir|i|io|id[oa]s?|imos)(me|l[oae]s?)?`,
		`escrit[oa]s?|hech[oa]s?|hice|hizo|pon|poner|puest[oa]s?|puse|resuelt[oa]s?`),
	reports: anywhere(`\pL{2,}[éí]|se (\pL+ )?\pL+(ó|ron)|he|hemos|acabo de|se han?|sido|qued(ó|aron)`,
		`(han?|fue|fueron|están?|quedan?) \pL+[aií]d[oa]s?|ahora|correctamente|éxito|listo|nuev[oa]s?|ya`),
	reading: anywhere(`qué|porqué|aquí|ahí|allí|así|café|josé|encontré|busqué|consulté|revisé|leí|he encontrado`),
}

//nolint:misspell // It is Portuguese.
var portuguese = language{
	common: strings.Fields(`ainda ajudar aqui às com dois duas é eles em encontrei essa esse está estão há hoje mais
		mas na não nenhum nenhuma olá os para posso que são seu seus sim sobre sua suas também tem têm três um uma
		você`),
	asking: opening(`((por favor|e|me|pode|voce pode|o|a|com|de|em) )*(quem|que|quando|onde|cade|qual|quais|por que|` +
		`como|quant[oa]s?|ha|tem|tenho|temos|existem?|sao|esta|estao|algum|alguma|oi|ola|bom dia|boa (tarde|noite)|` +
		`obrigad[oa]|diga|diz|leia|ler|ver|veja|busque|explique|(mostr|list|procur|busc|encontr|compar|resum)(a|ar|e|ir))`),
	verbs: anywhere(englishReports,
		`(aceit|adi|adicion|alter|anex|anot|apag|aplic|aprov|arquiv|atualiz|cadastr|cancel|confirm|convid|cri|delet|`+
			`desativ|edit|encaminh|envi|fech|finaliz|grav|mand|mescl|modific|mud|notific|public|reagend|recus|registr|`+
			`remarc|renome|reserv|restaur|salv|sincroniz|vincul)(a|ar|u?e|ou|ad[oa]s?|ando|amos|aram)`,
		`(agend|coment|compartilh|copi|marc|pag)(ar|ou|ad[oa]s?)`,
		`(atribu|conclu|corrig|defin|escrev|exclu|inclu|inser|mov|reabr|remov|resolv|respond|transfer)`+
			`(a|e|i|er|ir|eu|iu|id[oa]s?|imos)`,
		`aceit[oa]s?|escrit[oa]s?|feit[oa]s?|fez|fiz|pag[oa]s?|pus|salv[oa]s?`),
	reports: anywhere(`\pL{2,}ei|foi|foram|sido|ficou|ficaram|acabo de|(está|estão|fica|ficam) \pL+[aií]d[oa]s?`,
		`agora|já|nov[oa]s?|pront[oa]|prontinho|sucesso|tudo certo`),
	reading: anywhere(`achei|busquei|consultei|encontrei|pesquisei|procurei|verifiquei`),
}

var french = language{
	common: strings.Fields(`au aucun aucune autre aux avec avez bonjour ce ces cette dans des deux elle est et ils je
		les leur mais ont où oui pas pour puis qui sont sur trois une voici vos votre vous`),
	asking: opening(`((s il (te|vous) plait|et|peux tu|pouvez vous|me|a|avec|de) )*(qui|que|qu|quoi|quand|ou|` +
		`quel(le)?s?|pourquoi|comment|combien|est ce|y a t il|ai je|avons nous|bonjour|bonsoir|salut|merci|dis|` +
		`dites|lis|lire|(montr|affich|list|cherch|recherch|trouv|donn|compt|compar|expliqu|resum)e[rz]?)`),
	verbs: anywhere(englishReports,
		`(accept|actualis|ajout|annul|appliqu|approuv|archiv|assign|attribu|chang|clotur|confirm|corrig|cre|decal|`+
			`deplac|desactiv|effac|enregistr|envo[yi]|fusionn|inser|modifi|notifi|planifi|publi|refus|renomm|`+
			`remplac|report|reprogramm|reserv|restaur|retir|sauvegard|supprim|synchronis|termin|transfer)(ee?s?|er|ez)`,
		`(comment|copi|ferm|invit|marqu|not|partag|pay|programm)(ees?|er|ez)`,
		`ecri(re|s|te?s?)|faite?s?|joint|mets|mettre|mise?s?|repondu|resolue?s?|transmise?s?`),
	reports: anywhere(`ai|nous avons|été|viens de?|(a|ont|est|sont) (bien \pL+|\pL+ée?s?)`,
		`(copi|ferm|marqu|not|pay)és?`,
		`désormais|dorénavant|maintenant|nouve(au|aux|l|lles?)|succès|c est bon|voilà|(est|sont|figure) plus`),
	reading: anywhere(`ai (pas |rien )?(cherché|consulté|regardé|trouvé|vérifié)`),
}

var german = language{
	common: strings.Fields(`aber auf bei das dein deine deinen dem den der dich die dir drei du ein eine es für gibt
		hallo hast hat ich ihre im ist kann kein keine mit nicht noch sie sind um und von wie zu zwei`),
	asking: opening(`((bitte|und|kannst du|mir|an|bei|fur|mit|von) )*(wer|wen|wem|was|wann|wo|wo(her|hin|ran|rum)|` +
		`welche[mnrs]?|warum|wieso|wie|gibt|ist|sind|habe?|haben|hat|hallo|hi|guten|danke|lies|gib|` +
		`(zeig|list|such|find|schau|sag|nenn|zahl|vergleich|erklar|fass)(e|en)?)`),
	verbs: anywhere(englishReports,
		`(ab|an|auf|aus|ein|hinzu|hoch|um|weiter|zu)?(ge|zu)?(aktualisier|ae?nder|archivier|bearbeit|bestatig|buch|`+
			`deaktivier|entfern|erganz|erledig|ersetz|erstell|fu(e?)g|hinterleg|informier|kommentier|kopier|`+
			`korrigier|leg|lo(e?)sch|markier|notier|schick|send|setz|sicher|speicher|stornier|synchronisier|`+
			`verknupf|vermerk|veroffentlich|verschick|versend)(e?t|e?n|e)`,
		`abgesagt|angenommen|bezahlt|eingeladen|eingetragen|eintragen|genehmigt|(ab)?geschlossen|geschrieben|`+
			`geteilt|losch|schick|schreib|trag|umbenannt|verschieb(en?)?|verschoben|versandt|zugesagt|zugewiesen`),
	reports: anywhere(`ich habe?|habe? ich|wurden?|worden|(ab|an|auf|aus|ein|hinzu|hoch|um|weiter|zu)ge\pL+(t|en)`,
		`erfolgreich|fertig|geklappt|jetzt|neu(e[mnrs]?)?|nicht mehr|nun|raus|weg`),
	reading: anywhere(`ich habe (leider )?(nichts|k?eine?n?|zwei|drei|\d+|diese|folgende) (\pL+ ){0,5}gefunden`,
		`(welche|was|wie viele|wann) (\pL+ )?habe? ich`),
}
