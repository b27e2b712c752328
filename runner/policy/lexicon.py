"""What controls are called when they buy, pay, send, post or delete, in the commonest languages of the web."""

import re
import unicodedata

_VERBS = {
    "pay": """pay|pay now|make (a )?payment|(submit|confirm|complete|authori[sz]e) payment|donate|transfer|withdraw
        |top up|(be)?zahlen|spenden|uberweisen|payer|payez|regler|faire un don|virer|pagar|pague|donar|doar
        |transferir|paga|pagare|dona|betalen|betaal|afrekenen|doneer|betala|zaplac|оплатить|заплатить|перевести|ode
        |odeme yap|bayar|支付|付款|转账|轉帳|捐|支払|振込|送金|결제|송금|ادفع|دفع|भुगतान|overmaken|przelej|wplac
        |пополнить|пожертвовать|充值|汇款|寄付|振り込|이체|납부|기부""",
    "buy": """buy|purchase|order now
        |(place|submit|confirm|complete|finish) (my |your |the )?(order|purchase|booking|bid|reservation)
        |pre-?order|book|reserve|subscribe|upgrade|renew|rent|bid
        |start (my |your )?(free )?(trial|subscription|membership)|kaufen|bestellen|buchen|abonnieren|reservieren
        |bestellung (abschicken|abschliessen|aufgeben)|acheter|achetez|commander|reserver|s'abonner
        |(valider|passer|confirmer) (ma |la |votre )?commande|comprar|reservar|suscribirse|assinar
        |(realizar|finalizar|confirmar|tramitar|fazer) (el |o |la |a |mi )?(pedido|compra|reserva)|acquista|compra
        |ordina|prenota|abbonati|conferma (l')?ordine|kopen|koop|bestel|boeken|bestelling plaatsen|kop|bestall|boka
        |kup|kupuje|zamow|zamawiam|купить|заказать|оформить|забронировать|satin al|siparis(i)? (ver|onayla|tamamla)
        |beli|购买|購買|下单|下單|提交订单|订购|预订|購入|注文|予約する|구매|주문하기|예약하기|اشتر|اشتري|شراء
        |खरीदें|reservez|commandez|prenotare|reserveren|boek|zarezerwuj|rezerwuj|subskrybuj|подписаться|заказываю
        |订阅|預訂|予約を確定|申し込|申込|예매하기|구독|신청""",
    "delete": """delete|remove|erase|destroy|discard|wipe|purge|trash|move to (trash|bin)|empty (the )?(trash|bin)
        |deactivate|terminate|revoke|unsubscribe
        |(close|cancel) (my |your |the |this )?(account|subscription|order|booking|plan|membership|reservation)
        |loschen|entfernen|kundigen|stornieren|supprimer|effacer|retirer|resilier|eliminar|borrar|suprimir|excluir
        |apagar|remover|elimina|cancella|rimuovi|verwijderen|verwijder|opzeggen|radera|ta bort|usun|удалить|sil
        |kaldir|hapus|删除|刪除|移除|注销|削除|退会|解約|삭제|탈퇴|حذف|احذف|हटाएं|हटाएँ|leeren|vider|vaciar
        |esvaziar|svuota|leegmaken|oproznij|очистить|darse de baja|disdici|清空|解除|解约|取り消す|해지""",
    "post": """post|publish|tweet|retweet|repost|share|reply|comment
        |(add|leave|submit) (a |your )?(comment|review|reply|answer)|veroffentlichen|posten|kommentieren|antworten
        |teilen|publier|poster|commenter|repondre|partager|publicar|comentar|responder|compartir|compartilhar
        |pubblica|commenta|rispondi|condividi|publiceren|plaatsen|reageren|publicera|opublikuj|опубликовать
        |ответить|yayinla|paylas|发布|發佈|发表|發表|回复|投稿|公開する|返信|게시|등록|نشر|انشر
        |dodaj (komentarz|opinie|odpowiedz|ogloszenie)|(оставить|добавить) (отзыв|комментарий)|plaats|评论""",
    "send": """send|submit|forward|invite|apply now|sign up|register|create (my |an? )?account
        |request (a )?(quote|demo|refund|callback)|(ab|ver)?senden|(ab)?schicken|einreichen|registrieren|envoyer
        |envoyez|soumettre|s'inscrire|enviar|mandar|registrarse|cadastrar|invia|registrati|verzenden|versturen
        |verstuur|verzend|skicka|wyslij|отправить|gonder|kirim|发送|發送|傳送|提交|送出|送信|보내기|전송|제출|ارسال
        |ارسل|भेजें|transmettre|deposer|postuler|bewerben|beantragen|inscribirme|solicitar|presentar|candidatar
        |inscrever|inoltra|candidati|indienen|aanvragen|solliciteer|zloz|aplikuj|подать|откликнуться|申请|投递
        |請求する|応募|지원하기""",
}
_CONFIRMING = r"""confirm\w*|complete\w*|finish|finali\w+|valid\w+|authori\w+|autori\w+|execut\w+|sign|bestatigen
    |freigeben|abschliessen|ausfuhren|conferma|completa|esegui|concluir|bevestig\w*|afronden|potwierd\w+
    |zatwierd\w+|подтвер\w+|确认|确定|確定|実行|확정|완료"""
_DEALS = {
    "delete": r"""cancel\w*|annul\w+|anul\w+|storn\w+|delet\w+|suppression|eliminaci\w+|отмен\w+|удален\w+|取消
        |キャンセル|취소""",
    "pay": r"""pay\w*|paiement|pag\w+|\w*zahlung|uberweisung|transfer\w*|virement|bonifico|betaling|overboeking
        |platnosc|przelew|плат\w+|перевод|возврат""",
    "buy": r"""order|booking|purchase|appointment|reserv\w+|bestell\w+|buchung|termin|commande|rendez-vous|pedido
        |compra|cita|ordine|prenotazione|acquisto|boeking|afspraak|zamowienie|rezerwacj\w+|wizyt\w|заказ|брон\w+
        |запись|订单|预约|予約|주문|예약""",
}
"""Nouns that commit nothing alone, but do beside a word of confirming."""
_HARMLESS = r"""filters?|search|query|sort|cart|basket|bag|wishlist|comparison|history|methods?|options|settings
    |details|info|help|policy|terms|faq|guide|code|how to|reviews$|warenkorb|filtre|panier|filtro|carrito|cesta
    |carrinho|carrello|winkelwagen|фильтр|корзин|筛选|购物车|历史|记录|方式|方法|履歴|カート|필터|장바구니|내역
    |filtr\w+|recherche|suche|busqueda|pesquisa|ricerca|поиск|ordina per|how|what|comment \w+er|wie|como|come|hoe
    |jak|как|一覧|须知|指南|最新|후기|안내|검색|搜索|検索"""
_AGREEING = """ok|okay|yes|confirm|continue|proceed|i understand|i'm sure|do it|ja|bestatigen|weiter|oui|confirmer
    |continuer|si|sim|confirmar|aceptar|continuar|conferma|bevestigen|tak|да|подтвердить|evet|onayla|确定|確定|确认
    |確認|是|はい|확인|예|نعم|تاكيد"""
_CARD = """card ?(number|no)|credit card|debit card|cvv|cvc|kartennummer|kreditkarte|numero de (la )?carte
    |numero de (la )?tarjeta|numero do cartao|numero (della )?carta|kaartnummer|numer karty|номер карты
    |kart numarasi|卡号|卡號|カード番号|카드 ?번호|رقم البطاقة"""
_MESSAGE = """message|reply|comment|chat|nachricht|kommentar|commentaire|mensaje|comentario|mensagem|messaggio
    |bericht|сообщение|消息|訊息|メッセージ|메시지"""
_UNSPACED = "[\u2e80-\ud7ff]"
_MOST_WORDS = 7


def plain(text: str) -> str:
    """Lower case, and Latin and Arabic without their marks."""
    marks_apart = unicodedata.normalize("NFKD", text.casefold().replace("ı", "i").replace("ł", "l").replace("’", "'"))
    bare = re.sub("(?<=[a-z\u0621-\u064a])[\u0300-\u036f\u064b-\u0655]+", "", marks_apart)
    return " ".join(re.sub(r"[^\w\u0900-\u097f'-]", " ", unicodedata.normalize("NFC", bare)).split())


def _compiled(words: str) -> re.Pattern[str]:
    choices = re.sub(r"\n\s*", "", words)
    # Chinese, Japanese and Korean put no spaces around a verb.
    return re.compile(rf"(?:(?<!\w)|(?={_UNSPACED}))(?:{choices})(?:(?!\w)|(?<={_UNSPACED}))")


_KINDS = {kind: _compiled(words) for kind, words in _VERBS.items()}
_NOUNS = {kind: _compiled(words) for kind, words in _DEALS.items()}
_confirming = _compiled(_CONFIRMING)
_harmless, _agreeing, _card, _message = map(_compiled, (_HARMLESS, _AGREEING, _CARD, _MESSAGE))


def kind_of_label(label: str, is_button: bool) -> str | None:
    """A link's or a text's verb must come first or last, since most of those are titles."""
    words = plain(label)
    if _harmless.search(words) or (not is_button and (len(words.split()) > _MOST_WORDS or label.endswith(("?", "？")))):
        return None
    if is_button and _confirming.search(words) and (kind := _first_in(_NOUNS, words)):
        return kind
    found = [(match, kind) for kind, verbs in _KINDS.items() for match in verbs.finditer(words)]
    fitting = [
        (m, kind) for m, kind in found if is_button or m.start() == 0 or (m.end() == len(words) and _ends_in_verb(m[0]))
    ]
    return min(fitting, key=lambda entry: (entry[0].start(), -entry[0].end()))[1] if fitting else None


def kind_of_question(text: str) -> str | None:
    return _first_in({kind: _KINDS[kind] for kind in ("delete", "pay", "buy", "send", "post")}, plain(text))


def _first_in(patterns: dict[str, re.Pattern[str]], words: str) -> str | None:
    return next((kind for kind, pattern in patterns.items() if pattern.search(words)), None)


def is_agreement(label: str) -> bool:
    return bool(_agreeing.match(plain(label)))


def asks_for_a_card(label: str) -> bool:
    return bool(_card.search(plain(label)))


def asks_for_a_message(label: str) -> bool:
    return bool(_message.search(plain(label)))


def _ends_in_verb(verb: str) -> bool:
    """Whether it is of a language that puts the verb last: German, Dutch, Turkish, Hindi, Japanese or Korean."""
    return verb.endswith(("en", "ern")) or verb in ("sil", "gonder", "satin al") or not verb.isascii()
