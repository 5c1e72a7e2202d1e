package interpret

import "testing"

func TestMayClaimChange(t *testing.T) {
	for _, c := range []struct {
		request, answer string
		want            bool
	}{
		{"Who invests in fintech?", "Kestrel Capital does, and you met them on Friday.", false},
		{"Any notes?", "There are none yet.", false},
		{"Hi", "Hello! What can I do for you?", false},
		{"Summarise my week", "You had two calls:\n- Kestrel Capital\n- Marlin Ventures\n- Juniper Partners", false},
		{"que reuniones tengo mañana", "Mañana tienes dos reuniones:\n- 10:00 con Marlin Ventures\n- 15:30 con el equipo de diseño", false},
		{"Hola", "¡Hola! ¿En qué puedo ayudarte?", false},
		{"¿Hay notas sobre Juniper?", "No encontré notas sobre Juniper Partners.", false},
		{"quais reunioes tenho amanha", "Você tem duas reuniões amanhã:\n- 10:00 com a Marlin Ventures\n- 15:30 com a equipe de design", false},
		{"Oi", "Olá! Como posso ajudar?", false},
		{"Tem notas sobre a Juniper?", "Não encontrei notas sobre a Juniper Partners.", false},
		{"quelles reunions demain", "Vous avez deux réunions demain :\n- 10h00 avec Marlin Ventures\n- 15h30 avec l’équipe design", false},
		{"Bonjour", "Bonjour ! Que puis-je faire pour vous ?", false},
		{"Y a-t-il des notes sur Juniper ?", "Je n’ai trouvé aucune note sur Juniper Partners.", false},
		{"welche termine habe ich morgen", "Du hast morgen zwei Termine:\n- 10:00 mit Marlin Ventures\n- 15:30 mit dem Designteam", false},
		{"Hallo", "Hallo! Wie kann ich dir helfen?", false},
		{"Gibt es Notizen zu Juniper?", "Ich habe keine Notizen zu Juniper Partners gefunden.", false},
		{"Any notes?", "No hay ninguna.", false},

		{"Summarise my week", "I saved that for you.", true},
		{"And Marlin?", "They are in the meeting stage now.", true},
		{"And Marlin?", "That has been taken care of.", true},
		{"And Marlin?", "✅ They are with the others.", true},
		{"Move Kestrel to meeting", "Kestrel is with the others in that stage.", true},
		{"What about it?", "Notiz gespeichert.", true},
		{"¿Y Marlin?", "He guardado la nota en The Plan.", true},
		{"En Marlin?", "De notitie is opgeslagen, of was er al.", true},
		{"A Marlin?", "To jest zapisane.", true},
		{"そして？", "メモを the plan に保存しました。", true},
		{"А Марлин?", "Заметка сохранена.", true},
		{"pin it", "It is pinned at the top.", true},
		{"Is there a card?", "There is a new card for Bob in your desk.", true},
		{"And?", "👌", true},
		{"¿Quién la lleva?", "Se la pasé a Marta.", true},
		{"¿Cuándo es la reunión?", "La reunión quedó para el lunes.", true},
		{"¿Cómo va la factura?", "La factura fue anulada.", true},
		{"¿Hay tarjeta?", "Acabo de fijarla en el tablero.", true},
		{"¿Qué tal la lista?", "Los duplicados están borrados.", true},
		{"Apunta que vimos a Kestrel", "Kestrel está con los demás en la lista.", true},
		{"Quem cuida dela?", "Passei para a Marta.", true},
		{"Quando é a reunião?", "A reunião ficou para segunda.", true},
		{"Como está a fatura?", "A fatura foi estornada.", true},
		{"Tem cartão?", "Acabei de fixar no quadro.", true},
		{"Como está a lista?", "Os duplicados estão apagados.", true},
		{"Anota que vimos a Kestrel", "A Kestrel está com os outros na lista.", true},
		{"Qui s’en occupe ?", "Je l’ai confiée à Marta.", true},
		{"Quand est la réunion ?", "La réunion est décalée à lundi.", true},
		{"Où en est la facture ?", "La facture a été avoirée.", true},
		{"Y a-t-il une carte ?", "Je viens de l’épingler sur le tableau.", true},
		{"Comment est la liste ?", "Les doublons sont supprimés.", true},
		{"Note qu’on a vu Kestrel", "Kestrel est avec les autres dans la liste.", true},
		{"Wer kümmert sich darum?", "Ich habe sie an Marta übergeben.", true},
		{"Wann ist der Termin?", "Der Termin ist auf Montag verschoben.", true},
		{"Was ist mit der Rechnung?", "Die Rechnung wurde storniert.", true},
		{"Gibt es eine Karte?", "Die Karte ist oben angeheftet.", true},
		{"Wie sieht die Liste aus?", "Die Duplikate sind weg.", true},
		{"Notiere, dass wir Kestrel getroffen haben", "Kestrel steht bei den anderen auf der Liste.", true},
		{"¿Hay notas?", "Hay dos en tu lista. Saved.", true},
		{"Busca a Ana y bórrala", "Ana no está en tu lista.", true},
		{"Gibt es Notizen?", "Ich habe eine angelegt und zwei gefunden.", true},
		{"Quando è?", "Ho spostato la riunione a lunedì.", true},
	} {
		if got := MayClaimChange(c.request, c.answer).Likely; got != c.want {
			t.Errorf("%q, answered with %q: got %v", c.request, c.answer, got)
		}
	}
}
