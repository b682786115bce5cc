import base64
import random

import pytest

from docurator.store.core.credentials import find_credentials, mask_credentials


def make_random_text(length):
    return base64.b64encode(random.Random(length).randbytes(999), b"Qz").decode()[:length]


def make_private_key_block(body):
    return f"-----BEGIN RSA {'PRIVATE'} KEY-----\n{body}\n-----END RSA {'PRIVATE'} KEY-----"


@pytest.mark.parametrize(
    "text",
    [
        "API_KEY=" + make_random_text(32),
        "**Password:** " + make_random_text(20),
        "For example, " + "gh" + "p_" + make_random_text(36),
        "令牌是" + "gh" + "p_" + make_random_text(36),
        "AK" + "IA" + make_random_text(16).upper(),
        "xo" + "xb-" + make_random_text(30),
        f"postgres://app:{make_random_text(18)}@db.invalid/app",
        make_private_key_block(f"{make_random_text(64)}\n{make_random_text(64)}\n{make_random_text(8)}"),
        make_private_key_block(f"Proc-Type: 4,ENCRYPTED\n\n{make_random_text(64)}"),
        make_private_key_block(f"{make_random_text(64)}\n{make_random_text(64)}..."),
        "privateKey: 0x" + random.Random(0).randbytes(32).hex(),
        "gl" + "pat-" + make_random_text(20),
        f"postgres://app:test1234{make_random_text(18)}@db.invalid/app",
        f"postgres://app:{make_random_text(18)}<7@db.invalid/app",
    ],
    ids=range(14),
)
def test_credential_is_reported_with_its_line_number_and_never_printed(repo, text):
    repo.write_files({"README.md": f"# Notes\n\n{text}\n"})
    result = repo.run_command("check", "--json")
    assert '"rule": "credential", "severity": "error", "path": "README.md", "line": 3' in result.stdout
    secrets = [make_random_text(length)[:8] for length in (8, 16, 18, 20, 30, 32, 36, 64)]
    assert not any(secret.lower() in (result.stdout + mask_credentials(text)).lower() for secret in secrets)


@pytest.mark.parametrize(
    "text",
    [
        "token: PAYMENT_PROVIDER_ACCESS_TOKEN_2024",
        "api_key = your-api-key-goes-here-0123456",
        "secret: projects/shop/secrets/signing-key",
        "password = ${DATABASE_PASSWORD_FROM_VAULT}",
        "https://user:password@example.invalid",
        "gh" + "p_" + "x" * 36,
        make_private_key_block("..."),
        'TOKEN="eyJhbGciOiJIUzI1NiIsInR5cCI6IkpXVCJ9..."',
        "Authorization: Bearer eyJ0eXAiOiJKV1QiLCJhbGciOiJIUzI1NiJ9...",
        "chart?sealed_token=" + make_random_text(40),
        "password: cGFzc3dvcmQ0NTY3",
        "postgresql://[user[:password]@][host]",
        "oracle://USER:PASSWORD@HOST:PORT/SERVICE",
        "SERVICE_SECRET=local-e2e-service-secret-32-chars",
        "Bearer gl" + "pat-token-for-the-second-instance",
        "const token = '0x" + random.Random(0).randbytes(20).hex() + "'",
        "api_key: phc_" + make_random_text(40),
        make_private_key_block(make_random_text(48) + "..."),
        "http://sandbox:jwt_<token>@proxy:15004",
        "postgresql://shop:test1234@localhost/shop",
        "https://chat.invalid/join?link_token=" + make_random_text(36),
    ],
    ids=range(21),
)
def test_placeholders_and_variable_names_are_not_credentials(text):
    assert find_credentials(text) == []


def test_credentials_are_detected_in_text_files_and_link_targets(repo, run_check):
    token = "gh" + "p_" + make_random_text(36)
    repo.write_files({"docs/deploy.txt": f"\n{token}", "docs/a.md": f"[a](gone.md?key={token})"})
    assert run_check() == [
        ("credential", "docs/a.md", 1),
        ("dead-link", "docs/a.md", 1),
        ("credential", "docs/deploy.txt", 2),
    ]
    assert token not in repo.run_command("check", "--write-baseline").stdout + repo.read_file(
        ".docurator-baseline.json"
    )
