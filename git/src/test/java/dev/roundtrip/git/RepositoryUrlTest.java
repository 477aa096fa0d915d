package dev.roundtrip.git;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RepositoryUrlTest {
    private static final String SHOP = RepositoryUrl.identity("https://git.example/acme/shop");

    @ParameterizedTest
    @ValueSource(
            strings = {
                "https://git.example/acme/shop.git", "HTTPS://Git.Example:443/acme/shop.git/",
                        "http://git.example:80/acme/shop/",
                "https://ada:p@ss@git.example/acme/shop", "ssh://git@git.example:22/acme/shop.git",
                        "git@git.example:acme/shop.git",
                "git.example:/acme/shop", "git://git.example/acme/shop.git", " https://git.example//acme/shop\n"
            })
    void spellingsOfOneRepositoryAreEqual(String url) {
        assertThat(RepositoryUrl.identity(url)).isEqualTo(SHOP);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "https://git.example/acme/shop2",
                "https://git.example:8443/acme/shop",
                "https://other.example/acme/shop",
                "https://git.example@other.example/acme/shop",
                "file:///git.example/acme/shop",
                "",
                "not a url"
            })
    void otherRepositoriesDiffer(String url) {
        assertThat(RepositoryUrl.identity(url)).isNotEqualTo(SHOP);
    }

    @ParameterizedTest
    @CsvSource({
        "https://ada:secret@git.example/a.git, https://git.example/a.git",
        "https://secret@git.example:8443/a@b.git, https://git.example:8443/a@b.git",
        "https://git.example:8443/a@b.git, https://git.example:8443/a@b.git",
        "https://git.example/a@b.git, https://git.example/a@b.git",
        "https://ada:se/cr@et@git.example/a.git, https://git.example/a.git",
        "https://git.example/a.git?token=secret, https://git.example/a.git",
        "ssh://git:secret@git.example/a.git, ssh://git@git.example/a.git",
        "ssh://git@git.example:2222/a.git, ssh://git@git.example:2222/a.git",
        "git@git.example:a.git, git@git.example:a.git",
        "ada:secret@git.example/a.git, ada@git.example/a.git",
        "file:///srv/a.git, file:///srv/a.git"
    })
    void displayLeavesOutSecrets(String url, String shown) {
        assertThat(RepositoryUrl.display(url)).isEqualTo(shown);
    }
}
