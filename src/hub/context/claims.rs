//! Whether a page's words tell of a success or a failure.

use super::pattern::Pattern;

static SUCCESS: Pattern = Pattern::any_of(&[
    r"\b(saved|success\w*|done|added|sent|updated|deleted|removed|created|completed?|submitted|published|placed)\b",
    r"\b(uploaded|applied|confirmed|changed|renamed|archived|subscribed|booked|paid|thanks?|all set)\b",
    r"gespeichert|erfolgreich|gesendet|gelöscht|aktualisiert|hinzugefügt|opgeslagen|zapisano|kaydedildi",
    r"enregistré|succès|envoyé|supprimé|ajouté|mise? à jour",
    r"\b(guardad|enviad|eliminad|actualizad|atualizad|salvat|inviat|salv)[oa]s?\b|éxito|sucesso",
    r"сохранен|сохранён|успешно|отправлен|удален|удалён|добавлен|обновлен|обновлён|готово",
    r"成功|完成|已(保存|儲存|添加|新增|发送|送出|更新|删除|刪除|提交|创建|发布)|しました|されました|되었습니다|완료|✓|✔|✅",
]);
static FAILURE: Pattern = Pattern::any_of(&[
    r"\b(error|fail\w*|wrong|unable|cannot|denied|problem|try again|retry|sorry)\b|could(n't|n’t| not)|can('|’)t",
    r"fehler|fehlgeschlagen|erreur|échec|impossible|\berro(re)?\b|falha|no se pudo|mislukt|błąd",
    r"ошибк|не удалось|失败|错误|錯誤|出错|无法|無法|失敗|エラー|실패|오류",
]);
static NO_FAILURE: Pattern = Pattern::any_of(&[r"\b(no|0|without( an?y?)?) (error|problem|fail)|ohne fehler|без ошиб"]);
static NEGATION: Pattern = Pattern::any_of(&[
    r"\b(not|no|never|nothing|nicht|keine?|pas|non|aucune?|niet|nie)\b|n('|’)t\b|não|(^| )не( |у|т)",
    r"未|没|沒|不|ません|않|없",
]);

#[derive(Debug, PartialEq, Eq)]
pub enum Claim {
    Success,
    Failure,
}

pub fn claim_in(text: &str) -> Option<Claim> {
    let text = NO_FAILURE.replace(&text.to_lowercase(), "");
    if FAILURE.is_in(&text) {
        return Some(Claim::Failure);
    }
    (SUCCESS.is_in(&text) && !NEGATION.is_in(&text)).then_some(Claim::Success)
}

#[cfg(test)]
mod tests {
    use super::{Claim::*, *};

    #[test]
    fn a_claim_is_known_in_several_languages_and_not_when_it_is_negated() {
        let cases: [(Option<Claim>, &[&str]); 3] = [
            (
                Some(Success),
                &["Saved!", "Saved without errors", "Сохранено", "저장되었습니다", "已儲存", "Cambios guardados"],
            ),
            (Some(Failure), &["Saving failed", "Ошибка", "保存に失敗しました", "Échec de l'envoi", "Erro ao salvar"]),
            (
                None,
                &["Not saved", "Не сохранено", "Неуспешно", "Não foi salvo", "Non enregistré", "No problem", "Save"],
            ),
        ];
        for (expected, texts) in cases {
            texts.iter().for_each(|text| assert_eq!(claim_in(text), expected, "{text}"));
        }
    }
}
