package dev.roundtrip.writeback.model;

import static org.assertj.core.api.Assertions.assertThat;

import dev.roundtrip.git.Author;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ActorTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            kubectl-edit                | kubectl-edit                | kubectl-edit@roundtrip.invalid
            HorizontalPodAutoscaler/web | HorizontalPodAutoscaler/web | HorizontalPodAutoscaler-web@roundtrip.invalid
            <a> b                       | a  b                        | a--b@roundtrip.invalid
            ''                          | unknown                     | unknown@roundtrip.invalid
            """)
    void aFieldManagerBecomesAnAuthorAndIsReadBack(String manager, String name, String email) {
        Actor actor = new Actor.FieldManager(manager);

        assertThat(CommitAuthors.gitAuthor(actor)).isEqualTo(new Author(name, email));
        assertThat(Actor.of(new Author(name, email))).isEqualTo(actor);
    }

    @Test
    void aPersonWithAManagersNameKeepsTheirOwnAddress() {
        Author person = new Author("roundtrip", "ada@example.test");

        assertThat(CommitAuthors.gitAuthor(Actor.of(person))).isEqualTo(person);
    }
}
