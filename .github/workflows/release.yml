name: release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  test:
    uses: ./.github/workflows/test.yml

  publish:
    needs: test
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    permissions:
      contents: write
      packages: write
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - name: Build
        run: |
          deploy/build
          version=${GITHUB_REF_NAME#v}
          built=$(controller/target/roundtrip/bin/roundtrip --version)
          if [[ $built != "roundtrip $version" ]]; then
            echo "::error::The tag is $GITHUB_REF_NAME, but this commit builds $built."
            exit 1
          fi
          image=ghcr.io/${GITHUB_REPOSITORY,,}:$version
          deploy/image "$image" --label "org.opencontainers.image.source=$GITHUB_SERVER_URL/$GITHUB_REPOSITORY"
          # In this mode the JVM refuses to start unless its cache fits.
          docker run --rm --read-only --env _JAVA_OPTIONS=-XX:AOTMode=on "$image" --version
          echo "IMAGE=$image" >>"$GITHUB_ENV"
          mkdir assets
          cp controller/target/roundtrip-linux-*.tar.gz assets/
          controller/target/roundtrip/libexec/helm package controller/target/roundtrip/libexec/chart --destination assets
          (cd assets && sha256sum -- * >../SHA256SUMS && mv ../SHA256SUMS .)
      - name: Publish
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          docker login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<<"$GH_TOKEN"
          docker push "$IMAGE"
          gh release create "$GITHUB_REF_NAME" assets/* --verify-tag \
            --notes "Install it with \`roundtrip install --cluster-name NAME --image $IMAGE\`."
