use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

/// Each secret stands between « and ».
const SECRETS: &[&str] = &[
    "client = OpenAI(api_key='«sk-proj-a1B2c3D4e5F6g7H8i9J0»')",
    "denied for «ghp_16C7e42F292c6912E7710c838347Ae178B4a».",
    "id «AKIAIOSFODNN7EXAMPLE»\\n«eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.c2lnbmF0dXJl»",
    "DB_PASSWORD = \"«correct horse»\"",
    "password: str = '«hunter»'",
    "private static final String PASSWORD = \"«密码一二三»\";",
    "source.setPassword(\"«tiger»\");",
    "DriverManager.getConnection(URL, \"root\", \"«tiger»\");",
    "os.getenv(\"DB_PASSWORD\", \"«s3cret!»\")",
    "config['token'] = '«abcdefgh»'",
    "AMAP_KEY = \"«0123456789abcdef0123456789abcdef»\"",
    r#"{"arguments":{"user":"ann","password":"«p\"w\\»","n":1}}"#,
    r#"{"text":"{\"api_key\": \"«abc123def»\", \"n\": 1}"}"#,
    r#"{"headers":{"Authorization":"Bearer «abc.def-123456»","Cookie":"«sid=1; a=b»"}}"#,
    "postgresql://app:«p@ss:word»@db.internal:5432/shop",
    "jdbc:mysql://db/shop?user=app&password=«tiger»&ssl=true",
    "GET /v1/geo?key=«AbCdEf0123456789GhIjKl»&q=1",
    "PGPASSWORD=«tiger» psql --password «tiger» --token=«abcdef»",
    "X-Api-Key: «9f8e7d6c5b»",
    "\"-----BEGIN RSA PRIVATE KEY-----\\n«MIIEowIBAAKCAQEA7x/+ab»\\n\" +\n \"«Qw==»\\n-----END RSA PRIVATE KEY-----\"",
];

const ORDINARY: &[&str] = &[
    "def login(user: str, password: str, token=None):",
    "connect(password=password, token=self.token, api_key=API_KEY, secret=load_secret2())",
    "token = os.environ[\"GITHUB_TOKEN\"]",
    "env_key = \"OPENAI_API_KEY\"",
    "if password == other1234:",
    r#"{"required":["password","username"],"password":{"type":"string"},"token":12345678}"#,
    r#"{"progressToken":"abc12345","nextPageToken":"abc12345","key":"user_settings_2024_v2"}"#,
    r#"{"password":"The user's password"}"#,
    "Invalid token: expired. Basic authentication needs a Bearer token.",
    "f\"postgresql://{user}:{password}@{host}\" https://example.com:8080/a@b ssh://git@example.com",
    "headers = {\"Authorization\": f\"Bearer {token}\"}",
    "pip install sk-learn-extra-estimators task-0123456789012345678901",
    "getpass(\"Password: \") or input('password: ')",
];

#[test]
fn secrets_are_masked_and_nothing_around_them() {
    for marked in SECRETS {
        let expected: String =
            marked.split(['«', '»']).enumerate().map(|(n, part)| if n % 2 == 0 { part } else { MASK }).collect();
        assert_eq!(mask(&marked.replace(['«', '»'], "")), expected);
        assert_eq!(mask(&expected), expected);
    }
}

#[test]
fn ordinary_code_and_frames_stay() {
    for text in ORDINARY {
        assert_eq!(mask(text), *text);
    }
}

#[test]
fn a_secret_met_in_code_is_masked_in_a_log_that_does_not_name_it() {
    let mut vault = Vault::default();
    assert_eq!(vault.hide("PASSWORD = 'Tr0ub4dor'", &[]), "PASSWORD = '__SECRET_1__'");
    assert_eq!(vault.mask("login as ann/Tr0ub4dor failed"), "login as ann/*** failed");
}

#[test]
fn placeholders_do_not_overlap() {
    assert_eq!(Vault::placeholders("__SECRET__SECRET_1____").count(), 0);
    assert_eq!(Vault::placeholders("__SECRET_1__SECRET_2__").collect::<Vec<_>>(), ["__SECRET_1__"]);
}

fn fragments() -> impl Strategy<Value = String> {
    let parts = [
        "password",
        "token",
        "=",
        ":",
        " ",
        "\"",
        "'",
        "\\",
        "\n",
        ",",
        "a1b2c3d4",
        "密",
        "://",
        "@",
        "Bearer",
        "(",
        ");",
        "__SECRET_1__",
        "__SECRET_",
        "-----BEGIN PRIVATE KEY-----",
        "getConnection",
        ": str",
        "--password",
        "}",
    ];
    prop::collection::vec(prop::sample::select(parts.to_vec()), 0..14).prop_map(|parts| parts.concat())
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 5000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn what_is_hidden_is_restored(text in fragments()) {
        let mut vault = Vault::default();
        let hidden = vault.hide(&text, &[]);
        prop_assert_eq!(vault.restore(&hidden), text);
    }

    #[test]
    fn masked_json_is_json(text in fragments(), password in fragments()) {
        let inner = serde_json::json!({"password": password}).to_string();
        let frame = serde_json::json!({"text": text, "password": password, "inner": inner}).to_string();
        let masked: serde_json::Value = serde_json::from_str(&mask(&frame)).unwrap();
        prop_assert_eq!(masked.as_object().unwrap().len(), 3);
    }
}
